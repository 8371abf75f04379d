"""edged's spectrum, HI and models, as a Python user would write and tune them. docs/reference/models.md has the steps.

It has no verdict, diagnosis, speeds, sensor faults, gaps, hours or checks of its input, which only makes it faster.
"""

import os

# NumPy's arrays are too small to share out, and the readers already use every core.
os.environ["OMP_NUM_THREADS"] = "1"

"""edged's work, as a Python user would write it. docs/reference/models.md explains the steps.

It leaves out speeds, sensor faults, gaps, mains hum, acknowledgements, hours, events,
the explanations in words and the checks of its input. That only makes it faster.
"""

import os

# NumPy's arrays are too small to share out, and the readers already use every core.
os.environ["OMP_NUM_THREADS"] = "1"

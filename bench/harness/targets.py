"""What edged must reach, and its goals."""

from .table import Target

# Speed-ups over the peer.
LATENCY = Target(must=2, goal=5)
OUTSIDE_MEDIAN = Target(must=1.5, goal=2)
OUTSIDE_P99 = Target(must=1, goal=2)
REPLAY = Target(must=2, goal=6)
FIT = Target(must=1.5, goal=3)
ANALYZE = Target(must=2, goal=10)

# Limits on edged's own figures.
MEMORY_MB = Target(must=80)
SIXTEEN_AGAINST_ONE = Target(must=6, goal=3)
LATE_PERCENT = Target(must=0.5, goal=0)
ALLOCATIONS = Target(must=0)

"""Where both sides and their data are, and how long a run is."""

import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
EDGED, TRAIN, BUNDLE = ROOT / "bin/edged", ROOT / "bin/train", ROOT / "models/default"
# In memory, so that the disk drowns neither side.
SCRATCH = "/dev/shm"

Command = list[str | Path]


class Setup(NamedTuple):
    data: Path
    runs: int = 3
    timed_snapshots: int = 300
    paced_snapshots: int = 2


def peer(program: str, *arguments: str | Path) -> Command:
    return [sys.executable, "-m", f"peer.{program}", *arguments]

"""Prints a recording's readings as JSON lines: python -m peer.replay BUNDLE FOLDER"""

import json
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .monitor import Monitor
from .recordings import layout_of


def replay(bundle: Path, folder: Path) -> None:
    layout = layout_of(folder)
    with ProcessPoolExecutor() as readers:
        batches = readers.map(layout.read_spectra, layout.batches(folder))
        monitor = Monitor(layout.tracker(), bundle)
        for batch in batches:
            for psd in batch:
                print(json.dumps(monitor.assess(psd)))


if __name__ == "__main__":
    replay(Path(sys.argv[1]), Path(sys.argv[2]))

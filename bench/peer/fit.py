"""Trains one model on a folder of recordings: python -m peer.fit hiwsan|ash FOLDER OUT"""

import json
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .lives import read_life
from .recordings import layout_of


def fit(model: str, folder: Path, out: Path) -> None:
    longest_first = sorted(folder.iterdir(), key=lambda recording: -len(list(recording.iterdir())))
    layouts = [layout_of(recording) for recording in longest_first]
    with ProcessPoolExecutor() as readers:
        reading = readers.map(read_life, layouts, longest_first)
        from .training import train  # PyTorch loads while the files are read

        lives = list(reading)
    out.mkdir()
    manifest = train(model, lives, out)
    manifest["onset_hours"] = {recording.name: life.full.onset_hours for recording, life in zip(longest_first, lives)}
    (out / "manifest.json").write_text(json.dumps(manifest))


if __name__ == "__main__":
    fit(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))

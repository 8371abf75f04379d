"""`edged replay` of text files, as a whole process."""

import json

from .agreement import Reading, compare
from .race import Finish, race
from .setup import BUNDLE, EDGED, RUNTIMES, TUNED, Setup, peer
from .table import Results, Row, against_fastest

RECORDINGS = {"pronostia/Full_Test_Set/Bearing1_3": [], "ims/2nd_test": ["--channels", "1"]}


def readings(finish: Finish) -> list[Reading]:
    return [json.loads(line) for line in finish.output.splitlines()]


def replay(setup: Setup) -> Results:
    for recording, flags in RECORDINGS.items():
        path = setup.data / recording
        commands = {runtime: peer("replay", "pandas", runtime, BUNDLE, path) for runtime in RUNTIMES}
        commands[TUNED] = peer("replay", "numpy", "onnxruntime", BUNDLE, path)
        with race([EDGED, "replay", path, *flags], commands, path, setup.runs) as (edged, peers):
            yield from (compare(f"replay {path.name}, {label}", readings(edged), readings(side)) for label, side in peers.items())
            yield from against_fastest(f"replay {path.name}, s", edged.seconds, {label: side.seconds for label, side in peers.items()}, 4, 10)
            yield Row(f"  CPU against {TUNED}, s", edged.cpu_seconds, peers[TUNED].cpu_seconds)

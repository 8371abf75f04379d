"""`edged replay` of text files, as a whole process."""

import json

from . import targets
from .agreement import Reading, compare
from .race import Finish, race
from .setup import BUNDLE, EDGED, Setup, peer
from .table import Results, Row

RECORDINGS = {
    "Bearing1_3": ("pronostia/Full_Test_Set/Bearing1_3", []),
    "IMS column 1": ("ims/2nd_test", ["--channels", "1"]),
}


def readings(finish: Finish) -> list[Reading]:
    return [json.loads(line) for line in finish.output.splitlines()]


def replay(setup: Setup) -> Results:
    for name, (folder, flags) in RECORDINGS.items():
        path = setup.data / folder
        with race([EDGED, "replay", path, *flags], peer("replay", BUNDLE, path), path, setup.runs) as (ours, theirs):
            yield compare(f"replay {name}", readings(ours), readings(theirs))
            yield Row(f"`replay` {name}, s", ours.seconds, theirs.seconds, targets.REPLAY)

"""The commands that start each side on a pipe."""

from pathlib import Path

from .session import STORE
from .setup import BUNDLE, EDGED, Command, peer


def edged_in(folder: Path, bearings: int = 1, live: bool = False) -> Command:
    tables = ", ".join(f"{{ name = 'b{n}', channels = [{2 * n + 1}, {2 * n + 2}] }}" for n in range(bearings))
    pipe = f"format = 'f32le', channels = {2 * bearings}, live = {str(live).lower()}"
    (folder / "edged.toml").write_text(f"""
        state_dir = '.'
        page.listen = '127.0.0.1:0'
        sensors = {{ mv_per_g = 1000, settle = '0s' }}
        source = {{ kind = 'pipe', pipe = {{ {pipe} }} }}
        bearing = [{tables}]""")
    return [EDGED, "run", "--config", folder / "edged.toml"]


def peer_in(folder: Path) -> Command:
    return peer("daemon", BUNDLE, folder / STORE)

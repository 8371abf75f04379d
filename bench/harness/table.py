"""The figures, and their verdicts."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Target(NamedTuple):
    must: float
    goal: float | None = None


class Row(NamedTuple):
    """A speed-up is the least that the peer's figure must be of edged's. A limit is the most that edged's may be."""

    name: str
    edged: float
    peer: float | None = None
    speed_up: Target | None = None
    limit: Target | None = None

    def ratio(self) -> float | None:
        return None if self.peer is None else self.peer / self.edged

    def meets(self, value: float | None) -> bool:
        if value is None:
            return False
        return self.edged <= value if self.limit else (self.ratio() or 0) >= value

    def cells(self) -> list[str]:
        figures = [self.name, rounded(self.edged), rounded(self.peer), rounded(self.ratio())]
        target = self.speed_up or self.limit
        if not target:
            return [*figures, "", ""]
        bounds = "; ".join(f"{'≤' if self.limit else ''}{value:g}" for value in target if value is not None)
        met = "goal" if self.meets(target.goal) else "must" if self.meets(target.must) else "**missed**"
        return [*figures, bounds, met]


class Check(NamedTuple):
    name: str
    agrees: bool
    detail: str


Results = Iterator[Row | Check]


def rounded(value: float | None) -> str:
    return "" if value is None else f"{float(f'{value:.3g}'):g}"


def render(rows: Iterable[Row]) -> str:
    header = ["Measure", "edged", "Peer", "Speed-up", "Must; goal", "Met"]
    lines = [f"| {' | '.join(cells)} |" for cells in [header, *(row.cells() for row in rows)]]
    lines.insert(1, "|---" * len(header) + "|")
    return "\n".join(lines)

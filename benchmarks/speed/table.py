"""The benchmark's Markdown. A row is printed as soon as it is measured."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from benchmarks.speed.process import Cost, Failed

T = TypeVar("T")


def attempt(measure: Callable[[], T]) -> T | Failed:
    try:
        return measure()
    except Failed as failure:
        return failure


def value(result: T | Failed) -> T:
    if isinstance(result, Failed):
        raise result
    return result


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(str(cell).replace("|", r"\|") for cell in cells), "|", flush=True)


def times(cost: Cost | Failed) -> tuple[str, str]:
    return ("", str(cost)) if isinstance(cost, Failed) else (_duration(cost.cpu), _duration(cost.wall))


def megabytes(size: int | Failed) -> str:
    return str(size) if isinstance(size, Failed) else f"{size / 1e6:,.0f} MB"


def _duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:,.2f} s"


class Targets:
    def __init__(self) -> None:
        self._rows: list[tuple[str, str, str, str]] = []

    def at_most(self, limit: float, unit: str, what: str, measure: Callable[[], float]) -> None:
        self._add(what, unit, f"at most {limit:g}", attempt(measure), lambda figure: figure <= limit)

    def at_least(self, limit: float, unit: str, what: str, measure: Callable[[], float]) -> None:
        self._add(what, unit, f"at least {limit:g}", attempt(measure), lambda figure: figure >= limit)

    def show(self) -> None:
        if self._rows:
            heading("Targets", "What", "Measured", "Target", "Met")
            for cells in self._rows:
                row(*cells)

    def _add(
        self, what: str, unit: str, target: str, figure: float | Failed, met: Callable[[float], bool]
    ) -> None:
        if isinstance(figure, Failed):
            self._rows.append((what, str(figure), target + unit, "not measured"))
        else:
            shown = f"{figure:,.{2 if figure < 10 else 0}f}{unit}"
            self._rows.append((what, shown, target + unit, "yes" if met(figure) else "**no**"))

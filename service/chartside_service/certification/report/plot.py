"""Where the marks of the history's plot go, in the units of its SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor

from chartside_service.certification.report.contents import Past

LEFT, RIGHT, TOP, BOTTOM = 44, 660, 10, 150
_MOST_LABELS = 8


@dataclass(frozen=True)
class Mark:
    run: Past
    x: float
    y: float | None
    """None for a run that has no score."""
    interval: tuple[float, float] | None
    label: str


@dataclass(frozen=True)
class Plot:
    marks: list[Mark]
    ticks: list[tuple[float, int]]
    """Each one's height and percentage."""
    floor: float
    left: int = LEFT
    right: int = RIGHT
    bottom: int = BOTTOM


def plot_history(history: Sequence[Past], min_accuracy: float) -> Plot | None:
    """None until there are two runs to compare."""
    lows = [run.score.interval[0] for run in history if run.score and run.score.interval]
    if len(history) < 2 or not lows:
        return None
    least = min(*lows, min_accuracy, 0.9) * 100
    step = 10 if least >= 40 else 20
    lowest = floor(least / step) * step

    def height(share: float) -> float:
        return round(BOTTOM - (share * 100 - lowest) / (100 - lowest) * (BOTTOM - TOP), 1)

    marks, every = [], ceil(len(history) / _MOST_LABELS)
    for place, run in enumerate(history):
        accuracy, interval = (run.score.accuracy, run.score.interval) if run.score else (None, None)
        labelled = (len(history) - 1 - place) % every == 0
        marks.append(
            Mark(
                run=run,
                x=round(LEFT + (place + 0.5) / len(history) * (RIGHT - LEFT), 1),
                y=None if accuracy is None else height(accuracy),
                interval=interval and (height(interval[0]), height(interval[1])),
                label=f"{run.created.day} {run.created:%b}" if labelled else "",
            )
        )
    return Plot(
        marks, [(height(tick / 100), tick) for tick in range(lowest, 101, step)], height(min_accuracy)
    )

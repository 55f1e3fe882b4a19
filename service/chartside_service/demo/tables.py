"""Flowsheets as a story writes them: a column for each measure, a row for each moment, a dot for a gap.

at        K    Cr
-1 05:30  5.1  2.4
0 05:30   4.6  .
"""

from dataclasses import dataclass
from datetime import timedelta

from chartside_service.demo.clock import read_moment


@dataclass(frozen=True)
class Row:
    at: timedelta
    cells: dict[str, str]


@dataclass(frozen=True)
class Table:
    rows: tuple[Row, ...] = ()

    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row.cells))

    def course(self, column: str, at: timedelta) -> list[float] | None:
        """The numbers (two, for `120/80`) on the line between the rows around `at`.

        The last value holds from then on. Before the first there is none.
        """
        points = [
            (row.at, [float(part) for part in row.cells[column].split("/")])
            for row in self.rows
            if column in row.cells
        ]
        earlier = [point for point in points if point[0] <= at]
        if not earlier:
            return None
        start, before = earlier[-1]
        if len(earlier) == len(points):
            return before
        end, after = points[len(earlier)]
        share = (at - start) / (end - start)
        return [old + share * (new - old) for old, new in zip(before, after, strict=True)]


def read_table(written: object) -> Table:
    header, *lines = str(written).strip().splitlines()
    columns = header.split()[1:]
    rows: list[Row] = []
    for line in lines:
        words = line.split()
        if len(words) != 2 + len(columns):
            raise ValueError(f"the row {line!r} needs a day, a time and {len(columns)} values (. for a gap)")
        at = read_moment(" ".join(words[:2]))
        if rows and at <= rows[-1].at:
            raise ValueError(f"the row {line!r} is out of order: put the earliest first")
        cells = {column: cell for column, cell in zip(columns, words[2:], strict=True) if cell != "."}
        rows.append(Row(at, cells))
    return Table(tuple(rows))

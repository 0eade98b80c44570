"""Which segments the report names, and the rows of its tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from baserate.core.evidence.confusion import ConfusionTable
from baserate.core.findings.segments import Segment

_ROWS_IN_ALL = 14  # what one page holds, however many values there are
_COLUMNS_SHOWN = 4
_SHORT_COLUMN = 8  # up to this many values are all shown
_MINOR = 0.1  # of the errors: too small a part to say that they cluster there


@dataclass(frozen=True)
class Row:
    """One value of a column, or several pooled, with its cases in the audit's population."""

    column: str
    value: str | None
    segment: Segment | None
    cases: ConfusionTable
    pooled: int = 0

    @property
    def worse(self) -> tuple[str, ...]:
        return self.segment.worse if self.segment else ()

    @property
    def only_misses(self) -> bool:
        return self.worse == ("sensitivity",)

    @property
    def share_of_errors(self) -> float:
        """Of the kind of error in which it does worse."""
        if self.segment is None:
            return 0.0
        segment = self.segment
        return (segment.share_of_misses if self.only_misses else segment.share_of_false_alarms) or 0

    @property
    def minor(self) -> bool:
        return self.share_of_errors < _MINOR


@dataclass(frozen=True)
class SegmentTables:
    tables: Mapping[str, Sequence[Row]]
    standouts: Sequence[Row]  # those that do worse than the rest, by the harm they do
    values: int
    too_few: int


def segment_tables(
    segments: Mapping[str, Mapping[str, Segment]], brief: bool
) -> SegmentTables | None:
    columns = {column: _worst_first(column, each) for column, each in segments.items() if each}
    if not columns:
        return None
    rows = [row for each in columns.values() for row in each]
    shown = sorted(columns, key=lambda column: not columns[column][0].worse)
    shown = shown[: 1 if brief else _COLUMNS_SHOWN]
    room = _SHORT_COLUMN if brief else max(_ROWS_IN_ALL // len(shown), 3)
    return SegmentTables(
        tables={column: _fitted(columns[column], room) for column in shown},
        standouts=sorted((row for row in rows if row.worse), key=_excess, reverse=True),
        values=len(rows),
        too_few=sum(segment.too_few for each in segments.values() for segment in each.values()),
    )


def _worst_first(column: str, by_value: Mapping[str, Segment]) -> list[Row]:
    def order(value: str) -> tuple[bool, float]:
        segment = by_value[value]
        harm = (segment.share_of_false_alarms or 0) + (segment.share_of_misses or 0)
        return not segment.worse, -harm

    return [
        Row(column, value, by_value[value], by_value[value].observed)
        for value in sorted(by_value, key=order)
    ]


def _fitted(rows: list[Row], room: int) -> list[Row]:
    if len(rows) <= max(room, _SHORT_COLUMN):
        return rows
    rest = rows[room - 1 :]
    cases = sum((row.cases for row in rest), ConfusionTable())
    return [*rows[: room - 1], Row(rows[0].column, None, None, cases, len(rest))]


def _excess(row: Row) -> float:
    return row.share_of_errors - (row.segment.share_of_cases if row.segment else 0.0)

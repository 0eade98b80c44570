"""What the index shows of each report, and in which order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

from baserate.core.attention import Concern, concerns_of
from baserate.core.audit import Audit

STATES = ("failed", *get_args(Concern), "other")
_POINTS = 12
_WIDTH, _HEIGHT = 90, 26  # of a small trend, in pixels


@dataclass(frozen=True)
class SmallTrend:
    """A line from zero up. `unit` is a period, or "edition"."""

    values: Sequence[float]
    unit: str
    warning: float | None = None  # a provisional figure, drawn as the last point

    @property
    def points(self) -> list[tuple[float, float]]:
        values = [*self.values, *([] if self.warning is None else [self.warning])]
        step, top = _WIDTH / (len(values) - 1), max(values) or 1.0
        return [
            (round(at * step, 1), round(_HEIGHT * (1 - value / top), 1))
            for at, value in enumerate(values)
        ]


@dataclass(frozen=True)
class Row:
    entry: Any
    states: tuple[str, ...]
    trends: dict[str, SmallTrend]


def standing_of(audit: Audit) -> dict[str, Any]:
    """What the index needs of an edition besides words, as the history keeps it."""
    real, missed = audit.verdict.share_real, audit.verdict.share_missed
    concerns = concerns_of(audit)
    # The periods show what the detector flags, which is not what a swamped team catches.
    periods = [p for p in audit.trend if p.complete][-_POINTS:]
    periods = [] if {"swamped", "contradicted"} & set(concerns) else periods
    warned = {warning.figure: warning.value for warning in audit.early_warnings if periods}
    return {
        "concerns": concerns,
        "warnings": _rounded(warned.get("precision"), warned.get("sensitivity")),
        "shares": _rounded(real.value if real else None, missed.rest.value if missed else None),
        "periods": [_rounded(point.precision, point.sensitivity) for point in periods],
        "period": audit.scenario.data and audit.scenario.data.trend,
    }


def groups_of(entries: Sequence[Any]) -> dict[str, list[Row]]:
    """Each report under its most pressing state; within one, the more states the higher."""
    rows = sorted(map(_row, entries), key=_order)
    groups = {state: [row for row in rows if row.states[0] == state] for state in STATES}
    return {state: rows for state, rows in groups.items() if rows}


def _row(entry: Any) -> Row:
    if entry.current is None:
        return Row(entry, ("failed",), {})
    summary = entry.current.summary
    # Release 0.1.0 recorded breaches alone.
    concerns = summary.get("concerns", ["breached"] if summary["breaches"] else [])
    states = ("failed",) * bool(entry.failing_since) + tuple(c for c in STATES if c in concerns)
    course, unit = summary.get("periods", ()), summary.get("period")
    if len(course) < 2:
        editions = [*reversed(entry.earlier[: _POINTS - 1]), entry.current]
        course, unit = [each.summary.get("shares", (None, None)) for each in editions], "edition"
    trends = {}
    for at, name in enumerate(("real", "caught")):
        values = [shares[at] for shares in course if shares[at] is not None]
        if len(values) > 1 and course[-1][at] is not None:
            trends[name] = SmallTrend(values, unit, summary.get("warnings", (None, None))[at])
    return Row(entry, states or ("other",), trends)


def _order(row: Row) -> tuple[list[bool], str]:
    title = row.entry.current.summary["title"] if row.entry.current else row.entry.slug
    return [state not in row.states for state in STATES], title.casefold()


def _rounded(*shares: float | None) -> list[float | None]:
    """So that every machine writes the same history."""
    return [None if share is None else float(f"{share:.6g}") for share in shares]

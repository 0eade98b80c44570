"""Flags and labels whose values do not mean what the scenario takes them to."""

from collections.abc import Iterator

import numpy as np

from baserate.core.evidence.batch import BLANK, NO, YES, date_of
from baserate.core.stats.arrays import Floats
from baserate.errors import refusal
from baserate.reading.checks.data import Data
from baserate.reading.columns.labels import LabelReader, Value, canonical
from baserate.values.spelling import quoted

_DUE = 8  # cases that a value should have had, before its absence tells
_TRICKLE = 0.05
_ROLLOUT_DAYS = 45


def flag_renamed(data: Data) -> None:
    """A flagged value stops at about the time that an unknown one starts."""
    for at, reader in _readers(data):
        detector = data.detectors[at]
        known = {canonical(value) for value in detector.unflagged}
        unknown = [v for v in _values(reader, NO) if canonical(v.spelling) not in known]
        flagged = _values(reader, YES) if detector.flagged else []
        for old, new, day in _successions(data, flagged, unknown):
            raise refusal(
                f"in column {quoted(detector.flag)}, the flagged value "
                f"{quoted(old.spelling)} stops around {date_of(day)} and "
                f"{quoted(new.spelling)} starts. If that is an alert too, add it to "
                "flagged. If not, list it in the detector's unflagged.",
                place=new.place,
            )


def label_renamed(data: Data) -> None:
    """A positive value stops as one in neither list starts, while the negative ones go on."""
    reader, days = data.cleaner.label, data.summary.daily.days
    assert reader is not None
    for old, new, day in _successions(data, _values(reader, YES), _values(reader, BLANK)):
        # Rare events vanish sooner than they should when the newest cases are still open.
        is_mature = day < days[-1] - (data.source.labels_mature_after or 0) - _ROLLOUT_DAYS
        negatives = sum((v.daily.on(days) for v in _values(reader, NO)), np.zeros(len(days)))
        if is_mature and _stop(negatives, data.summary.daily.on(days)) is None:
            raise refusal(
                f"in column {quoted(data.source.label)}, the positive value "
                f"{quoted(old.spelling)} stops around {date_of(day)} and {quoted(new.spelling)} "
                "starts. Add that to data.positive or data.negative. If it means that the outcome "
                "is not known yet, say how long that takes in data.labels_mature_after.",
                place=new.place,
            )


def _successions(
    data: Data, known: list[Value], unknown: list[Value]
) -> Iterator[tuple[Value, Value, int]]:
    """Each known value that stops, an unknown one that starts about then, and the day."""
    days = data.summary.daily.days
    cases = data.summary.daily.on(days)
    starts = [(new, _stop(new.daily.on(days)[::-1], cases[::-1])) for new in unknown]
    for old in known:
        if (stop := _stop(old.daily.on(days), cases)) is None:
            continue
        for new, start in starts:
            if start is not None and abs(days[stop] - days[-1 - start]) <= _ROLLOUT_DAYS:
                yield old, new, int(days[stop])


def _stop(value: Floats, cases: Floats) -> int | None:
    """The position after which a value all but vanishes, though it was due many times more."""
    so_far, cases_so_far = value.cumsum(), cases.cumsum()
    due = so_far / cases_so_far * (cases.sum() - cases_so_far)
    later = value.sum() - so_far
    vanished = (so_far >= _DUE) & (due >= _DUE) & (later <= _TRICKLE * np.minimum(due, so_far))
    if not vanished.any():
        return None
    return int(np.flatnonzero(vanished & (later == later[vanished].min()))[0])


def unflagged_values(data: Data) -> None:
    """Where several values count as no alert, the reader is told which."""
    several = {}
    for at, reader in _readers(data):
        values = sorted(_values(reader, NO), key=lambda value: (-value.cases, value.spelling))
        if len(values) > 1:
            several[str(data.detectors[at].flag)] = tuple(value.spelling for value in values)
    data.note(unflagged_values=several)


def minus_one_flag(data: Data) -> None:
    """Outlier detectors write -1 for an alert, and classifiers 1."""
    for at, reader in _readers(data):
        minus, plus = reader.values.get("-1"), reader.values.get("1")
        if minus and plus and plus.cases > minus.cases and not data.detectors[at].flagged:
            raise refusal(
                f"column {quoted(data.detectors[at].flag)} holds 1 in {plus.cases:,.0f} cases and "
                f"-1 in {minus.cases:,.0f}. Outlier detectors write -1 for an alert, and others 1. "
                "Say which with flagged: -1 or flagged: 1.",
                place=minus.place,
            )


def minus_one_label(data: Data) -> None:
    """Their truth is often written the same way. A balanced test set is left alone."""
    reader = data.cleaner.label
    if reader is None or not (minus := reader.values.get("-1")):
        return
    ones, minus_ones = data.batches.total(
        lambda batch: (batch.cases(batch.label == YES), batch.cases(batch.label == NO))
    )
    if ones > 2 * minus_ones:
        raise refusal(
            f"column {quoted(data.source.label)} holds 1 in {ones:,} cases and -1 in "
            f"{minus_ones:,}. Data for outlier detectors has -1 for an event, and other data 1. "
            "Say which with positive: -1 or positive: 1 under data.",
            place=minus.place,
        )


def _readers(data: Data) -> list[tuple[int, LabelReader]]:
    return [(at, reader) for at, reader in enumerate(data.cleaner.flags) if reader]


def _values(reader: LabelReader, code: int) -> list[Value]:
    return [value for value in reader.values.values() if value.code == code]

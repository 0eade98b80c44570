"""Match the thresholds that were typed for each segment to the values in the data."""

from collections.abc import Sequence
from dataclasses import replace

from baserate.core.inputs import Columns
from baserate.errors import refusal
from baserate.values.spelling import closest, fold, listing, quoted

MOST_VALUES = 50
_OTHER = "other"
_ALIKE = 0.65  # a key this close to a value with none is a slip, and must not fall to `other`


def by_code(columns: Columns, values: Sequence[str]) -> Columns:
    """With `thresholds` holding one for each of the data's values, in their order."""
    if len(values) > MOST_VALUES:
        raise refusal(
            f"threshold_by: column {quoted(columns.threshold_by)} has {len(values):,} values, and "
            f"at most {MOST_VALUES} can have a threshold. Name a coarser column.",
            "detectors",
            0,
            "threshold_by",
        )
    typed = {fold(value): threshold for value, threshold in columns.thresholds}
    if not typed:
        return columns
    lacking = sorted(value for value in values if fold(value) not in typed)
    known = {_OTHER, *map(fold, values)}
    absent = [value for value, _ in columns.thresholds if fold(value) not in known]
    mistyped = _OTHER in typed and any(closest(value, lacking, _ALIKE) for value in absent)
    if mistyped or (absent and values and len(lacking) == len(values)):
        raise refusal(
            f"threshold: column {quoted(columns.threshold_by)} does not hold {listing(absent)}. "
            f"Write the values as the data has them. Not yet named: {listing(lacking)}.",
            "detectors",
            0,
            "threshold",
        )
    if lacking and _OTHER not in typed:
        stray = f", which does not hold {listing(absent)}" if absent else ""
        raise refusal(
            f"threshold: there is none for {listing(lacking)}, in column "
            f"{quoted(columns.threshold_by)}{stray}. Add one for each, or one for {_OTHER}.",
            "detectors",
            0,
            "threshold",
        )
    matched = ((value, typed[fold(value) if fold(value) in typed else _OTHER]) for value in values)
    return replace(columns, thresholds=tuple(matched))

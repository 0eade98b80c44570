"""The list of checks. One either passes, mends the rows and says so, or refuses the data."""

from collections.abc import Callable

from baserate.errors import BaserateError, Problem
from baserate.reading.checks import (
    amounts,
    below_the_line,
    dates,
    firings,
    flags,
    positives,
    repeats,
    scores,
    segments,
)
from baserate.reading.checks.data import Data

Check = Callable[[Data], None]


def run_checks(data: Data) -> None:
    """Raises with every refusal at once."""
    problems: list[Problem] = []
    checks = [check for check, applies in _checks(data) if applies]
    for check in checks:
        try:
            check(data)
        except BaserateError as error:
            problems += error.problems
    if problems:
        raise BaserateError(problems)
    data.note(names=("totals", *(check.__name__ for check in checks)))  # looked for as it was read


def _checks(data: Data) -> list[tuple[Check, object]]:
    """In order, each with what it needs. Those that drop rows come first."""
    source = data.source
    has_flag = any(detector.flag for detector in data.detectors)
    has_score = any(detector.score for detector in data.detectors)
    return [
        (firings.firings_by_id, source.id and any(detector.rule for detector in data.detectors)),
        (repeats.repeated_ids, source.id),
        (dates.stray_dates, source.time),
        (dates.missing_periods, source.time),
        (dates.cut_short, source.time),
        (positives.list_stopped, source.time and source.positives),
        (positives.list_starts_late, source.time and source.positives),
        (positives.list_has_gap, source.time and source.positives),
        (flags.label_renamed, source.time and source.negative),
        (flags.minus_one_label, source.label and not source.positive),
        (below_the_line.sample_below_the_line, data.context.below_the_line),
        (scores.unscored_cases, has_score or has_flag),
        (scores.confidence_as_score, has_score and not data.context.below_the_line),
        (flags.flag_renamed, has_flag and source.time),
        (flags.unflagged_values, has_flag),
        (flags.minus_one_flag, has_flag),
        (amounts.mixed_currencies, source.amount),
        (amounts.odd_amounts, source.amount),
        (segments.segments_name_people, source.segments),
        (segments.many_segment_values, source.segments),
    ]

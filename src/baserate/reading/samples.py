"""The sample of unflagged cases that goes with an export of alerts."""

from dataclasses import replace

from baserate.core.inputs import Columns, DataSource
from baserate.errors import BaserateError
from baserate.reading.cases import OpenCases, read_cases
from baserate.reading.checks.data import Context

# What says how to read a row. The sample needs no dates or segments.
_SHARED = """
    folder label positive negative unlabelled id duplicates entity count weight amount currency
    encoding decimal where
"""


def read_below_the_line(source: DataSource, audited: Columns, context: Context) -> OpenCases:
    assert source.below_the_line is not None
    shared = {name: getattr(source, name) for name in _SHARED.split()}
    sample = DataSource(path=source.below_the_line.path, unscored="left_out", **shared)
    scored = Columns(audited.score, audited.threshold, audited.lower_is_riskier)
    try:
        return read_cases(sample, [scored], context=replace(context, below_the_line=True))
    except BaserateError as error:
        own = ("data", "below_the_line", "path")
        problems = (replace(p, key=own) if p.key == ("data", "path") else p for p in error.problems)
        raise BaserateError(problems) from None

"""The cases that an edition adds to those of the one before, when the two share rows."""

from dataclasses import replace
from datetime import date, timedelta

from baserate.core.audit import Audit, run_audit
from baserate.core.editions import reading_of
from baserate.core.evidence.batch import Cases
from baserate.core.inputs import Columns, DataSource, DateRange
from baserate.errors import BaserateError
from baserate.publish.figures import Figures, stored_reading
from baserate.tally.overlap import Landmark, Landmarks, landmarks_of, shared_rows, without_rows
from baserate.tally.passes import tally_cases


def extent_of(audit: Audit, cases: Cases) -> Figures:
    """What the next edition needs, to tell these cases from its own."""
    if audit.dates:
        return {"last_day": audit.dates.last.isoformat()}
    found = landmarks_of(cases, _columns(audit))
    if found is None:
        return {"landmarks": None}
    ends = [[f"{end.digest:x}", end.row] for end in (found.first, found.last)]
    return {"landmarks": [*ends, found.rows]}


def added_since(previous: Figures, audit: Audit, cases: Cases) -> Figures | None:
    """The figures of the new cases alone. None if all are new, or none, or it cannot be told."""
    data = audit.scenario.data
    assert data is not None
    if audit.dates and previous.get("last_day"):
        last = date.fromisoformat(previous["last_day"])
        if audit.dates.first <= last < audit.dates.last:
            window = DateRange(last + timedelta(days=1), audit.dates.last)
            return _figures(audit, replace(data, window=window), cases)
    elif not audit.dates and previous.get("landmarks"):
        *ends, rows = previous["landmarks"]
        first, end = (Landmark(int(digest, 16), row) for digest, row in ends)
        if shared := shared_rows(cases, _columns(audit), Landmarks(first, end, rows)):
            return _figures(audit, data, without_rows(cases, shared))
    return None


def _figures(audit: Audit, data: DataSource, cases: Cases) -> Figures | None:
    audited, *rivals = audit.scenario.detectors
    detectors = (replace(audited, evidence=_columns(audit)), *rivals)
    scenario = replace(audit.scenario, data=data, detectors=detectors, costs=None)
    try:
        return stored_reading(reading_of(run_audit(scenario, tally_cases(scenario, data, cases))))
    except BaserateError:  # they are too few to audit alone
        return None


def _columns(audit: Audit) -> Columns:
    """With the threshold that was audited, which may have been picked."""
    columns = audit.scenario.detectors[0].evidence
    assert isinstance(columns, Columns)
    return replace(columns, threshold=audit.detectors[0].threshold)

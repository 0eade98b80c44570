"""A scenario to its audit: load, read, tally, compute. Stated rates never load Polars."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from baserate.core.audit import Audit, run_audit
from baserate.core.evidence.batch import Cases
from baserate.errors import BaserateError
from baserate.pipeline.job import Progress
from baserate.scenario.load import load


@contextmanager
def audited(
    source: Path | Mapping[str, Any],
    today: date | None,
    table: object | None = None,
    progress: Progress | None = None,
) -> Iterator[tuple[Audit, Cases | None]]:
    """Read the scenario, tally its data if it has any, and compute. The cases stay at hand."""
    loaded = load(source, table_given=table is not None)
    scenario, data = loaded.scenario, loaded.scenario.data
    if data is None:
        yield run_audit(scenario, None, today), None
        return

    from baserate.reading.cases import read_below_the_line, read_cases
    from baserate.reading.checks.data import Context
    from baserate.tally.below_the_line import check_only_alerts, tally_sample
    from baserate.tally.passes import columns_by_position, tally_cases

    columns = list(columns_by_position(scenario).values())
    currency = scenario.costs.currency if scenario.costs else None
    context = Context(today, scenario.as_of, scenario.period, currency)
    try:
        with read_cases(data, columns, table, progress, context) as cases:
            tally, files = tally_cases(scenario, data, cases), cases.files
            if data.below_the_line:
                check_only_alerts(tally)
                in_use = replace(columns[0], threshold=tally.detectors[0].threshold)
                with read_below_the_line(data, in_use, context) as sample:
                    tally = replace(tally, below_the_line=tally_sample(data, in_use, sample))
                    files += sample.files
            audit = run_audit(scenario, tally, today)
            yield replace(audit, files=files, query=cases.query), cases
    except BaserateError as error:
        raise loaded.locate(error) from None

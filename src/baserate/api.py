"""The audit and its report, from Python."""

import warnings
from collections.abc import Mapping
from datetime import date
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

from baserate.core.audit import Audit
from baserate.errors import refusal
from baserate.pipeline.auditing import audited
from baserate.report.pdf import report_pdf
from baserate.values.spelling import quoted

StrPath = str | PathLike[str]


class _Shown(Audit):
    """An audit that knows how to show itself, at a prompt and in a notebook."""

    def __repr__(self) -> str:
        first = self.detectors[0]
        rates = {"precision": first.precision, "sensitivity": first.sensitivity}
        told = [
            f"{name} {'unknown' if rate is None else f'{100 * rate:.3g}%'}"
            for name, rate in rates.items()
        ]
        breached = f", breached {', '.join(self.breached)}" if self.breached else ""
        advice = self.recommendation.kind
        return f"<Audit {quoted(self.title)}: {', '.join(told)}, advice {advice}{breached}>"

    def _repr_html_(self) -> str:
        """In a frame, which keeps the report's styles and the notebook's apart."""
        # Without a base, the links to sections would load the notebook into the frame.
        page = to_html(self).replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            f'<iframe sandbox title="{escape(self.title)}" srcdoc="{escape(page)}" '
            'style="width:100%;height:48rem;border:1px solid #ccc;background:#fff"></iframe>'
        )


def audit(
    scenario: StrPath | Mapping[str, Any], data: object | None = None, *, today: date | None = None
) -> Audit:
    """Audit a scenario, given as a file's path or as a dict with the same keys.

    `data` is a Polars, pandas, Arrow or Spark table, or a dict of arrays, to use in place of
    `data.path` or `data.query`. `max_data_age` is checked only if `today` is given. Mistakes in the
    input raise `BaserateError`.
    """
    if not isinstance(scenario, Mapping | str | PathLike):
        raise refusal(
            f"audit() takes a scenario first, as a path or a dict, not {type(scenario).__name__}. "
            "For labels and scores, call baserate.from_scores(y_true, y_score, threshold). "
            "For a table, call baserate.audit(scenario, data=table)."
        )
    source = scenario if isinstance(scenario, Mapping) else Path(scenario)
    with audited(source, today, table=data) as (result, _):
        return _Shown(**vars(result))


def from_scores(
    y_true: object, y_score: object, threshold: object = None, **scenario: Any
) -> Audit:
    """Audit one detector from its cases' true labels and its scores, paired by position.

    Other keywords are a scenario's keys, such as `base_rate` and `costs`. `name` and
    `lower_is_riskier` describe this detector, and any `detectors` are its rivals.
    """
    if (shape := tuple(getattr(y_score, "shape", ())))[1:] not in ((), (1,)):
        raise refusal(
            f"y_score has the shape {shape}, and not one score for each case. "
            "From predict_proba, pass the event's column: y_score[:, 1]."
        )
    detector = {key: scenario.pop(key, None) for key in ("name", "lower_is_riskier")}
    rivals, data = scenario.pop("detectors", ()), scenario.pop("data", {})
    if not isinstance(data, Mapping):
        raise refusal("data takes a scenario's keys here. For a table, call baserate.audit().")
    scenario["data"] = {**data, "label": "y_true"}
    scenario["detectors"] = [
        {**detector, "score": "y_score", "threshold": threshold},
        *([rivals] if isinstance(rivals, Mapping) else rivals),
    ]
    return audit(scenario, {"y_true": y_true, "y_score": y_score})


def to_html(audit: Audit, path: StrPath | None = None, *, templates: StrPath | None = None) -> str:
    """The report as one self-contained page. It is also written to `path`, if given."""
    from baserate.report.page import report_html

    folder = Path(templates) if templates else None
    if folder and not folder.is_dir():
        raise refusal("there is no such folder of templates. Check the path.", place=str(folder))
    page = report_html(audit, folder and folder.resolve())
    if path is not None:
        Path(path).write_bytes(page.encode())
    return page


def to_pdf(audit: Audit, path: StrPath | None = None, *, templates: StrPath | None = None) -> bytes:
    """The report as a PDF. It is also written to `path`, if given."""
    printed = report_pdf(to_html(audit, templates=templates))
    for message in printed.warnings:
        warnings.warn(message, stacklevel=2)
    if path is not None:
        Path(path).write_bytes(printed.content)
    return printed.content

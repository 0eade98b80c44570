"""Does the review team see what the figures predict?"""

from dataclasses import dataclass

from baserate.core.decision.conditions import Conditions
from baserate.core.decision.options import Option
from baserate.core.decision.queue import play_out
from baserate.core.decision.recommendation import is_sorted
from baserate.core.findings.detectors import DetectorAudit
from baserate.core.findings.shares import Share, share_of
from baserate.core.inputs import Reviewed
from baserate.core.stats.bayes import base_rate_for, false_positive_rate_for
from baserate.core.stats.proportion import Interval, Proportion, could_be_equal


@dataclass(frozen=True)
class Review:
    alerts: int
    real: int
    observed_precision: float
    interval: Interval
    predicted: float | None  # the precision
    of_worked: bool  # it is that of the alerts that reach the team, and not of them all
    consistent: bool
    implied_false_positive_rate: float | None
    implied_base_rate: float | None

    @property
    def real_predicted(self) -> float | None:
        return None if self.predicted is None else self.predicted * self.alerts


def check_review(
    reviewed: Reviewed, conditions: Conditions, audited: DetectorAudit, today: Option
) -> Review:
    """The benchmark is the alerts that reach the team, after any blocks and a sorted queue."""
    observed = reviewed.real / reviewed.alerts
    ends = Proportion(reviewed.real, reviewed.alerts - reviewed.real).interval() or (0.0, 1.0)
    of_worked = bool(
        today.outcome.blocked or (today.unworked_alerts and is_sorted(conditions, today))
    )
    predicted = _real_among_worked(conditions, today) if of_worked else audited.share_real
    rate = base_rate = None
    if conditions.has_both_classes and audited.sensitivity and observed and not of_worked:
        rate = false_positive_rate_for(observed, conditions.known_base_rate, audited.sensitivity)
        base_rate = base_rate_for(observed, audited.outcome.point) if observed < 1 else None
    return Review(
        alerts=reviewed.alerts,
        real=reviewed.real,
        observed_precision=observed,
        interval=ends,
        predicted=predicted.value if predicted else None,
        of_worked=of_worked,
        consistent=predicted is not None
        and could_be_equal(observed, ends, predicted.value, (predicted.low, predicted.high)),
        implied_false_positive_rate=rate if rate is not None and rate <= 1 else None,
        implied_base_rate=base_rate,
    )


def _real_among_worked(conditions: Conditions, today: Option) -> Share | None:
    cases, shares = today.cases, play_out(conditions, today.cases, today.policy).reviewed
    worked = cases.sums.scaled(shares)
    real, false = worked.total(cases.event), worked.total(~cases.event)
    share = conditions.design.share(real, false, (0.0, 0.0), "precision")
    return share_of(share.value, share.interval())

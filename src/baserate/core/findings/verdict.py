"""The answer leadership came for: is the detector broken, or was the headline number wrong?

The diagnoses are tried in order, each at the end of the range least in its favour.
`verdict_on` goes as far as the evidence alone can, and the recommendation is made from
that. `beside_the_advice` then lets no word of approval stand that anything else contradicts.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from baserate.core.decision import pricing
from baserate.core.decision.conditions import Conditions
from baserate.core.decision.options import Option
from baserate.core.evidence.kinds import FullTable
from baserate.core.findings.claims import CheckedClaim
from baserate.core.findings.detectors import DetectorAudit
from baserate.core.findings.drift import Drift
from baserate.core.findings.limits import LimitCheck
from baserate.core.findings.review import Review
from baserate.core.findings.shares import Portion, Share, share_of
from baserate.core.stats.proportion import HANDFUL
from baserate.core.stats.rates import SLACK, ratio

Diagnosis = Literal[
    # It cannot be judged.
    "contradicted", "misses_unknown", "no_events", "only_events", "too_few",
    # Its rates speak against it.
    "backwards", "silent", "useless_score", "no_better_than_chance", "weak", "misses_most",
    # Something else does.
    "not_worth_it", "worsened", "below_limits", "claim_fails", "swamped", "misses_many",
    "misses_unproven",
    # Nothing does.
    "rarity", "good", "fair",
]  # fmt: skip
Error = Literal["misses", "false_alarms"]

_GOOD = 0.8
_SOUND = 0.7  # a detector that may catch less than this is not called sound
_RARE = 0.1
_COLLAPSE = 0.05
_TELLING_ODDS = 4  # below this odds ratio neither a flag nor an all-clear changes much
_APPROVING = ("rarity", "good", "fair")


@dataclass(frozen=True)
class Verdict:
    """The two shares are the one "today": after the queue, and the reviewers' if they disagree."""

    diagnosis: Diagnosis
    share_real: Share | None  # of the alerts
    share_missed: Share | None  # of the events
    range_leads: bool = False
    accuracy_misleads: bool = False  # flagging nothing scores about as well, or better
    beats_chance: bool = False
    scores_tell: bool = False  # they beat chance, wherever the threshold is
    main_error: Error | None = None  # the one the advice cuts, or else the one that costs more
    cost_share: Share | None = None  # the main error's, if it is most of today's cost
    pays: bool = False  # it is kept, and costs less than having none, beyond chance
    meets_standard: bool = False  # one was stated, and the ranges prove it met
    collapsed_claim: CheckedClaim | None = None  # the one furthest from the truth, if that is far

    @property
    def useless(self) -> bool:
        """As it is set, which is bigger news than any limit, claim or queue."""
        return self.diagnosis in ("backwards", "silent", "useless_score", "no_better_than_chance")

    @property
    def real(self) -> Portion | None:
        return self.share_real.portion if self.share_real else None

    @property
    def missed(self) -> Portion | None:
        return self.share_missed.portion if self.share_missed else None


def verdict_on(detector: DetectorAudit, conditions: Conditions, review: Review | None) -> Verdict:
    ranges, accuracy = detector.intervals, detector.accuracy
    real, caught = detector.share_real, detector.share_caught
    wrongly = share_of(detector.false_positive_rate, ranges.false_positive_rate)
    if review and not review.consistent:
        found = Share(review.observed_precision, review.interval)
        return Verdict("contradicted", found, None)
    diagnosis = _diagnosis(detector, conditions, real, caught, wrongly)
    base_rate = conditions.base_rate or 0.0
    return Verdict(
        diagnosis=diagnosis,
        share_real=real,
        share_missed=caught.rest if caught else None,
        range_leads=bool(real and real.wide and diagnosis in ("too_few", "misses_unknown")),
        accuracy_misleads=accuracy is not None
        and base_rate < _RARE * 2
        and 1 - accuracy >= base_rate * 0.75,
        beats_chance=bool(caught and wrongly and caught.low > wrongly.high),
        scores_tell=bool(ranges.roc_auc and ranges.roc_auc[0] > 0.5),
    )


def _diagnosis(
    detector: DetectorAudit,
    conditions: Conditions,
    real: Share | None,
    caught: Share | None,
    wrongly: Share | None,
) -> Diagnosis:
    if conditions.base_rate is None:
        return "misses_unknown" if real else "silent"
    if caught is None:
        return "no_events"
    if wrongly is None:
        return "only_events"
    area = share_of(detector.roc_auc, detector.intervals.roc_auc)
    if area and area.high < 0.5:
        return "backwards"
    if real is None:
        return "silent"
    few = detector.observed and min(side.cases for side in detector.observed.by_class) < HANDFUL
    if few:
        return "too_few"
    as_chance = caught.high <= wrongly.low + SLACK or 1 in (wrongly.value, detector.flag_rate)
    weak = caught.high * (1 - wrongly.low) < _TELLING_ODDS * wrongly.low * (1 - caught.high)
    if detector.score_is_useless and (as_chance or weak or caught.low <= wrongly.high):
        return "useless_score"  # unless a flag of its own does better
    if (as_chance or weak) and area and area.low > 0.5 and _queue_decides(detector, conditions):
        return "swamped"
    if as_chance or weak:
        return "no_better_than_chance" if as_chance else "weak"
    if caught.high < 0.5 and caught.value < 0.45:
        return "misses_most"
    if real.wide or caught.wide or caught.low <= wrongly.high:
        return "too_few"
    if caught.value < _SOUND:
        return "misses_many"
    if caught.bound:
        return "misses_unproven"
    if min(real.low, caught.low) >= _GOOD:
        return "good"
    mostly_false = real.high < 0.6 and conditions.base_rate < _RARE and wrongly.high < _RARE
    return "rarity" if mostly_false and caught.low >= _SOUND else "fair"


def _queue_decides(detector: DetectorAudit, conditions: Conditions) -> bool:
    """The team works down the scores and never reaches the threshold, so that says little."""
    return conditions.highest_first and not pricing.fits(conditions, detector.outcome.reviews)


def beside_the_advice(
    verdict: Verdict,
    detector: DetectorAudit,
    conditions: Conditions,
    options: Sequence[Option],
    chosen: Option | None,
    limits: Mapping[str, LimitCheck],
    claims: Sequence[CheckedClaim],
    drift: Drift | None,
) -> Verdict:
    """`chosen` is the recommended option, if there is one. The first of `options` is today."""
    if verdict.diagnosis == "contradicted":
        return verdict
    today = options[0]
    nothing = next((option for option in options if option.kind == "no_detector"), None)
    rates = [check for name, check in limits.items() if name.startswith(("min_", "max_false"))]
    diagnosis: Diagnosis = verdict.diagnosis
    if diagnosis == "too_few" and chosen not in (None, today):
        diagnosis = "fair"  # enough was seen to advise a change
    if diagnosis in (*_APPROVING, "misses_many", "misses_unproven"):
        diagnosis = _objection(today, chosen, rates, claims, drift) or diagnosis
    loses_money = bool(nothing and (nothing.extra_cost or 0.0) < 0)
    replaced = bool(chosen and chosen.kind not in ("keep", "threshold", "operating_point"))
    in_doubt = loses_money or replaced or any(check.met is False for check in limits.values())
    if diagnosis in _APPROVING and in_doubt:
        diagnosis = "fair"
    content = diagnosis == "good" and chosen in (None, today)
    main_error = None if content else _main_error(today, chosen)
    return replace(
        _as_worked(verdict, detector, conditions, today),
        diagnosis=diagnosis,
        main_error=main_error,
        cost_share=_cost_share(today, main_error, verdict.share_missed),
        pays=chosen is today and nothing is not None and _costs_more(nothing),
        collapsed_claim=_collapsed(claims),
        meets_standard=diagnosis in _APPROVING
        and not in_doubt
        and chosen in (None, today)
        and _meets_standard(verdict, conditions, rates),
    )


def after_a_fall(verdict: Verdict) -> Verdict:
    """No approval stands beside the news that the detector got worse."""
    if verdict.diagnosis not in _APPROVING:
        return verdict
    return replace(verdict, diagnosis="worsened", meets_standard=False)


def _objection(
    today: Option,
    chosen: Option | None,
    limits: list[LimitCheck],
    claims: Sequence[CheckedClaim],
    drift: Drift | None,
) -> Diagnosis | None:
    if chosen and chosen.kind == "no_detector":
        return "not_worth_it"
    if drift and drift.worse:
        return "worsened"
    if any(check.met is False for check in limits):
        return "below_limits"
    if any(claim.finding == "overstated" for claim in claims):
        return "claim_fails"
    return "swamped" if today.unworked_alerts else None


def _collapsed(claims: Sequence[CheckedClaim]) -> CheckedClaim | None:
    gaps = {c: c.claimed - (c.actual or 0.0) for c in claims if c.finding == "overstated"}
    return max((c for c in gaps if gaps[c] >= _COLLAPSE), key=gaps.__getitem__, default=None)


def _as_worked(
    verdict: Verdict, detector: DetectorAudit, conditions: Conditions, today: Option
) -> Verdict:
    if not today.unworked_alerts:
        return verdict
    real, missed, worked = verdict.share_real, verdict.share_missed, today.worked
    unseen = conditions.blocking.unseen.weight if conditions.blocking else 0.0
    if unseen and isinstance(detector.basis, FullTable):
        # Only chance moves with the queue. Blocked cases never join it, and are added after.
        seen = detector.basis.like(detector.basis.table)
        real = real and replace(real, interval=seen.interval("precision", conditions.base_rate))
        caught = seen.interval("sensitivity")
        missed = missed and replace(missed, interval=caught and (1 - caught[1], 1 - caught[0]))
    if real and worked.precision is not None:
        real = real.moved_to(
            worked.precision, worked.expected.alerts / today.outcome.expected.alerts
        )
    if missed and worked.sensitivity is not None:
        missed = missed.moved_to(1 - worked.sensitivity)
    if unseen and real:
        known = worked.expected.alerts / (worked.expected.alerts + unseen)
        real = replace(real, interval=(real.low * known, 1 - (1 - real.high) * known))
    if unseen and missed and conditions.misses_known:
        known = conditions.events / (conditions.events + unseen)
        missed = replace(missed, interval=(missed.low * known, missed.high))
    return replace(verdict, share_real=real, share_missed=missed)


def _main_error(today: Option, chosen: Option | None) -> Error | None:
    bill, advised = today.worked.bill, chosen.worked.bill if chosen else None
    if bill and advised and advised.total < bill.total:
        cuts_misses = bill.misses - advised.misses > bill.alerts - advised.alerts
        return "misses" if cuts_misses else "false_alarms"
    if chosen and chosen.extra_caught > 0 and chosen.extra_false_alarms >= 0:
        return "misses"
    if chosen and chosen.extra_false_alarms < 0 and chosen.extra_caught <= 0:
        return "false_alarms"
    costs = _costs_of_errors(today)
    if len(set(costs.values())) < 2:
        return None
    return max(costs, key=costs.__getitem__)


def _costs_of_errors(today: Option) -> dict[Error, float]:
    bill = today.worked.bill
    if bill is None:
        return {}
    return {"misses": bill.misses, "false_alarms": bill.false_alarms + bill.false_blocks}


def _cost_share(today: Option, error: Error | None, missed: Share | None) -> Share | None:
    if error == "false_alarms" and missed and missed.bound:
        return None  # the misses that nobody reported could cost more
    bill = today.worked.bill
    share = ratio(_costs_of_errors(today)[error], bill.total) if bill and error else None
    return Share(share) if share and share > 0.55 else None


def _costs_more(option: Option) -> bool:
    return (option.extra_cost or 0.0) > 0 and not (option.saving and option.saving.interval[1] >= 0)


def _meets_standard(verdict: Verdict, conditions: Conditions, limits: list[LimitCheck]) -> bool:
    proofs = [bool(check.met) and check.proven is not False for check in limits]
    if conditions.stated_target and verdict.share_real:
        proofs.append(verdict.share_real.low >= conditions.stated_target - SLACK)
    return bool(proofs) and all(proofs)

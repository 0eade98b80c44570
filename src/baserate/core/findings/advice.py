"""What to do: whether the evidence allows a choice among the options, and which it is."""

from collections.abc import Sequence
from dataclasses import replace

from baserate.core.decision.backtest import backtest
from baserate.core.decision.conditions import Conditions
from baserate.core.decision.known_price import NOTICEABLE
from baserate.core.decision.options import Option
from baserate.core.decision.recommendation import Grounds, Recommendation, choose, is_sorted
from baserate.core.evidence.tally import Tally
from baserate.core.findings.choices import Choices
from baserate.core.findings.detectors import DetectorAudit
from baserate.core.findings.raising import raising_of
from baserate.core.findings.verdict import Verdict
from baserate.core.stats.proportion import HANDFUL
from baserate.core.stats.rates import SLACK

_HALF_A_CENT = 0.005
_WORTH_ADVISING = 0.01  # of the cost, for one more analyst
_NEXT_TO_NOTHING = 0.05  # of the cost
_PLENTY = 100  # of each class; a wide range then comes from few alerts, not from few cases
_FEWEST_REPORTED = 0.01


def recommend(
    choices: Choices,
    tally: Tally | None,
    conditions: Conditions,
    audited: DetectorAudit,
    verdict: Verdict,
) -> Recommendation:
    if verdict.diagnosis in ("contradicted", "backwards"):
        return Recommendation("undecided", verdict.diagnosis)
    if tally and tally.unchecked_alerts:  # every price would leave them out
        return Recommendation("undecided", "alerts_unchecked")
    if not conditions.misses_known:
        return _with_backtest(_while_misses_unknown(choices.options, conditions), tally, conditions)
    fewest = min(side.cases for side in audited.observed.by_class) if audited.observed else None
    if fewest is not None and fewest < HANDFUL:
        return Recommendation("undecided", "too_few_cases")
    if audited.score_is_useless and verdict.useless:
        advice = _instead(choices.options, conditions)
    else:
        advice = choose(choices.options, conditions, choices.thresholds)
    unseen = conditions.blocking and conditions.blocking.unseen.cases
    if advice.reason == "nothing_to_choose_by" and unseen:
        return Recommendation("undecided", "blocks_unchecked")
    if advice.reason == "nothing_to_choose_by" and verdict.range_leads and (fewest or 0) < _PLENTY:
        return Recommendation("undecided", "too_few_cases")
    if _hopeless(choices.options, advice, verdict):
        return Recommendation("replace", "hopeless")
    if advice.kind == "keep" and _queue_is_full(conditions, choices.options[0], advice):
        advice = replace(advice, grounds="queue_full")
    elif (advice.kind, advice.reason) == ("keep", "cheapest"):
        advice = replace(advice, grounds=_grounds_to_keep(choices.options, advice.runner_up))
    more = choices.thresholds.one_more_analyst if choices.thresholds else None
    # It is priced under one threshold on today's score, so it adds to no other kind of advice.
    adds = advice.kind in ("keep", "threshold")
    if more and adds and advice.cost is not None and more.saving > _WORTH_ADVISING * advice.cost:
        advice = replace(advice, more_capacity=more)
    advice = _with_backtest(advice, tally, conditions)
    if audited.sensitivity_at_most or conditions.design.misses_reported:
        advice = _with_flip(advice, choices.options, conditions.design.misses_reported or 1.0)
    return advice


def _with_backtest(
    advice: Recommendation, tally: Tally | None, conditions: Conditions
) -> Recommendation:
    if not (tally and tally.dates and advice.option) or advice.kind == "keep":
        return advice
    if tally.checked.long_lived_entities:  # their first dates make the periods unlike
        return advice
    pace = tally.weight / tally.dates.periods(conditions.period) if conditions.period else None
    tried = backtest(conditions, advice.option, tally.backtest, pace)
    if tally.shift and (since := tally.shift.shift.since) <= tally.dates.first:
        # Advice for the detector as it is now is not tested by the detector as it was.
        tried = tuple(period for period in tried if period.start >= since)
    return replace(advice, backtest=tried if len(tried) > 1 else ())


def _while_misses_unknown(options: Sequence[Option], conditions: Conditions) -> Recommendation:
    """Today's setting is advised only if the queue is full: else flagging more might beat it."""
    today = options[0]
    if conditions.limits.min_sensitivity is not None:  # any catch lost might breach it
        allowed = [o for o in options if o.extra_caught > -SLACK]
    else:
        allowed = list(options)
    advice = choose(allowed, conditions, None) if len(allowed) > 1 else None
    if advice and advice.option and advice.option is not today:
        return advice
    if advice and advice.option and _queue_is_full(conditions, today, advice):
        return replace(advice, grounds="queue_full")
    noticeable = -NOTICEABLE * today.outcome.expected.alerts
    fewer = [o for o in options if o.extra_alerts < noticeable and not o.few_cases]
    worth_weighing = [o for o in fewer if conditions.costs and o.saving and o.gain > 0]
    if (raising := raising_of(conditions, options)) and raising.suggested:
        worth_weighing.append(raising.suggested.option)
    worth_weighing += [o for o in fewer if o.rule]
    return Recommendation("undecided", "misses_unknown", runner_up=next(iter(worth_weighing), None))


def _queue_is_full(conditions: Conditions, today: Option, advice: Recommendation) -> bool:
    """The team never reaches the lowest scores, so a threshold among those changes nothing."""
    other = advice.runner_up
    slight = other is None or other.gain <= _NEXT_TO_NOTHING * (advice.cost or 0.0)
    return bool(is_sorted(conditions, today) and not today.fits and slight)


def _with_flip(
    advice: Recommendation, options: Sequence[Option], reported: float
) -> Recommendation:
    """Unreported misses add to what any option gains by catching more than today does."""
    chosen, today = advice.option, options[0]
    if chosen is None or today.worked.bill is None or advice.reason == "limits":
        return advice
    missed_today = today.worked.bill.misses

    def recovered(option: Option) -> float:
        return max(missed_today - option.worked.bill.misses, 0.0) if option.worked.bill else 0.0

    if recovered(chosen):
        others = [today]
    else:
        allowed = (o for o in options if o.meets_limits or not chosen.meets_limits)
        others = [o for o in allowed if recovered(o) and not o.assumed and o.gain < chosen.gain]
    # With misses so many times as common as was assumed, the two cost the same.
    times = [(1 + (chosen.gain - o.gain) / (recovered(o) - recovered(chosen)), o) for o in others]
    factor, other = min(times, key=lambda pair: pair[0], default=(0.0, None))
    if factor <= reported or reported / factor < _FEWEST_REPORTED:
        return advice
    return replace(advice, flips_at_reported=reported / factor, flips_to=other)


def _instead(options: Sequence[Option], conditions: Conditions) -> Recommendation:
    """Of a score that tells next to nothing: a rival, or none if that surely pays, or a repair."""
    others = [o for o in options if o.kind in ("keep", "no_detector", "detector")]
    advice = choose(others, conditions, None)
    stop = advice.kind == "no_detector" and advice.option and advice.option.beats_luck
    return advice if stop or advice.kind == "detector" else Recommendation("replace", "hopeless")


def _hopeless(options: Sequence[Option], advice: Recommendation, verdict: Verdict) -> bool:
    """It does nothing, or nothing that chance would not, and no alternative is on offer."""
    useless = verdict.diagnosis in ("silent", "no_better_than_chance")
    offered = any(o.kind != "no_detector" and not o.assumed for o in options[1:])
    idle = advice.kind == "keep" and not options[0].outcome.expected.alerts
    return useless and not offered and (idle or advice.kind == "undecided")


def _grounds_to_keep(options: Sequence[Option], other: Option | None) -> Grounds:
    nothing = next(o for o in options if o.kind == "no_detector")
    if nothing.saving and nothing.saving.interval[1] > 0:
        return "worth_unproven"
    named = other and other.kind not in ("no_detector", "threshold")
    if other and named and (other.extra_cost or 0.0) > _HALF_A_CENT:
        return "beats_runner_up"
    if (nothing.extra_cost or 0.0) > _HALF_A_CENT:
        return "beats_nothing"
    return "ties" if options[0].outcome.expected.alerts else "flags_nothing"

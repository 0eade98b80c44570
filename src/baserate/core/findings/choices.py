"""The options on the table, each priced against today."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from baserate.core.decision.candidates import (
    Candidate,
    Kind,
    by_expected_loss,
    by_segment,
    cases_of,
    cases_of_table,
    retuned,
    rival,
    with_second_opinion,
)
from baserate.core.decision.conditions import Conditions
from baserate.core.decision.known_price import looser_threshold, stricter_thresholds
from baserate.core.decision.options import Option, option_of, weigh
from baserate.core.decision.outcome import Outcome, outcome_of
from baserate.core.decision.policy import Threshold, Today
from baserate.core.decision.pricing import gain_per_case
from baserate.core.decision.retirement import rules_to_retire
from baserate.core.decision.saving import paired_saving, unpaired_saving
from baserate.core.decision.thresholds import Thresholds, threshold_menu
from baserate.core.evidence.confusion import ConfusionTable, WeightedCount
from baserate.core.evidence.tally import Tally
from baserate.core.findings.cascade import Cascade, second_detector, second_opinion
from baserate.core.findings.detectors import DetectorAudit
from baserate.core.inputs import Scenario
from baserate.core.stats.rates import OperatingPoint

_EVERYTHING = 0.99  # of the events and of the non-events
_UNBLOCKING = ("no_detector", "detector", "operating_point")


@dataclass(frozen=True)
class Choices:
    options: tuple[Option, ...]  # today is the first
    cascade: Cascade | None
    thresholds: Thresholds | None


def choices_of(
    scenario: Scenario,
    tally: Tally | None,
    conditions: Conditions,
    detectors: Sequence[DetectorAudit],
) -> Choices:
    audited = detectors[0]
    today = option_of(conditions, _today(tally, conditions, audited))
    options, cascade, thresholds = [today], None, None
    found = _candidates(scenario, tally, conditions, detectors) if tally else iter(())
    useless = {detector.name for detector in detectors if detector.score_is_useless}
    found = (c for c in found if c.rule or not (c.tune and c.name in useless))
    if tally and not conditions.misses_known and today.outcome.expected.true_positives:
        # Only a change among the cases that were checked has a price.
        fewer = (c for c in found if c.kind == "retire_rules" or c.rule == "both")
        options += [weigh(conditions, candidate, today) for candidate in fewer]
        options += stricter_thresholds(conditions, today)
        options += looser_threshold(conditions, tally, today)
    elif conditions.has_both_classes:
        tried = [weigh(conditions, candidate, today) for candidate in found]
        options += _stated(scenario, conditions, detectors, today)
        options += [o for o in tried if not o.rule or audited.outcome.expected.alerts]
        cascade = second_opinion(scenario.second_opinion, conditions, detectors, tried)
        if audited.outcome.expected.alerts and not cascade.measured:
            both = _as_a_whole("second_opinion", cascade.name, cascade.leading)
            options.append(replace(option_of(conditions, both, today), rule="both", assumed=True))
        if today.cases.cut_points and not audited.score_is_useless:
            thresholds = threshold_menu(conditions, today.cases, today)
            options += [o for o in thresholds.menu if o is not today]
    tested = sum(o.saving is not None and o.kind != "no_detector" for o in options)
    final = {id(o): _with_all_doubts(o, conditions, tested) for o in options}
    if thresholds:
        menu, best = tuple(final[id(o)] for o in thresholds.menu), final.get(id(thresholds.best))
        thresholds = replace(thresholds, menu=menu, best=best)
    return Choices(tuple(final.values()), cascade, thresholds)


def _today(tally: Tally | None, conditions: Conditions, audited: DetectorAudit) -> Candidate:
    if tally is None or audited.columns is None:
        return _as_a_whole("keep", audited.name, audited.outcome, audited.observed)
    cases = cases_of(tally.detectors[0])
    if not (conditions.misses_known or conditions.only_alerts):
        cases = cases.among_alerts(tally.detectors[0].observed)
    return Candidate(
        kind="keep",
        name=audited.name,
        cases=cases,
        policy=Today(),
        threshold=audited.threshold,
        block_threshold=audited.columns.block_threshold,
        thresholds=dict(tally.thresholds_by_segment) or None,
    )


def _as_a_whole(
    kind: Kind, name: str | None, outcome: Outcome, seen: ConfusionTable | None = None
) -> Candidate:
    """For an outcome that is not known case by case: from stated rates, or from counts `seen`."""
    expected = (WeightedCount(weight=n) for n in vars(outcome.expected).values())
    return Candidate(kind, name, cases_of_table(seen or ConfusionTable(*expected)))


def _candidates(
    scenario: Scenario, tally: Tally, conditions: Conditions, detectors: Sequence[DetectorAudit]
) -> Iterator[Candidate]:
    """Every policy that can be tried on the cases, but for one threshold on the audited score."""
    audited = detectors[0]
    rivals = {
        at: rival(tally, conditions, at, detectors[at].name, detectors[at].threshold_picked)
        for at in list(tally.detectors)[1:]
    }
    for at, as_set in rivals.items():
        if detectors[at].stands_alone:
            yield as_set
            yield from retuned(conditions, as_set)
    if (own := detectors[0].rule_set) and own.retire and own.retire.alerts_removed:
        tune = partial(rules_to_retire, conditions, own.policy.firings, own.cases)
        yield Candidate("retire_rules", None, own.cases, own.policy, tune)
    second = second_detector(scenario.second_opinion, detectors)
    if not conditions.misses_known:  # it has no rates, but what it makes of the alerts is known
        second = scenario.second_opinion.detector or 1
    if second and second in rivals:
        yield from with_second_opinion(tally, second, rivals[second])
    in_use = bool(audited.columns and audited.columns.thresholds)
    yield from by_segment(tally, conditions, audited.name, in_use)
    yield from by_expected_loss(tally, conditions, audited.name)


def _stated(
    scenario: Scenario, conditions: Conditions, detectors: Sequence[DetectorAudit], today: Option
) -> Iterator[Option]:
    """No detector, and whatever is given by rates or counts."""

    def option(
        kind: Kind, name: str | None, outcome: Outcome, seen: ConfusionTable | None = None
    ) -> Option:
        result = option_of(conditions, _as_a_whole(kind, name, outcome, seen), today)
        sides = [(today.outcome, detectors[0].observed), (outcome, seen)]
        return replace(result, saving=unpaired_saving(conditions, result.gain, sides))

    nothing = option("no_detector", None, outcome_of(conditions, OperatingPoint(0, 0)))
    costs, counted = conditions.costs, scenario.base_rate is None
    if nothing.saving and (counted or (costs and costs.by_amount) or conditions.blocking):
        # Case by case, the number of events and their amounts are as uncertain as the rates.
        no_case = Threshold(int(today.cases.signal.max()) + 1)
        nothing = replace(nothing, saving=paired_saving(conditions, today.cases, no_case))
    yield nothing
    if costs and not today.cases.cut_points:  # with scores, it is the loosest threshold
        every = option("flag_everything", None, outcome_of(conditions, OperatingPoint(1, 1)))
        if every.fits and every.gain > max(nothing.gain, 0):
            yield every
    for given, detector in zip(scenario.detectors, detectors, strict=True):
        if detector is not detectors[0] and detector.stands_alone and not detector.columns:
            yield option("detector", detector.name, detector.outcome, detector.observed)
        for name, point in given.operating_points:
            yield option("operating_point", name, outcome_of(conditions, point))


def _with_all_doubts(option: Option, conditions: Conditions, tested: int) -> Option:
    """Allow for the number of options tried, and for alerts of unknown outcome that it may drop."""
    saving, blocking, costs = option.saving, conditions.blocking, conditions.stakes
    rates = (option.worked.sensitivity, option.worked.false_positive_rate)
    if option.kind != "keep" and min(rate or 0.0 for rate in rates) >= _EVERYTHING:
        if option.kind != "threshold":  # its cut-offs are not on the audited score
            option = replace(option, threshold=None, block_threshold=None, thresholds=None)
        option = replace(option, kind="flag_everything", name=None, rule=None)
    if saving is None:
        return option
    if option.kind != "no_detector":
        saving = saving.best_of(tested)
    mean_amount = conditions.mean_amount or option.cases.mean_amount
    if blocking and (option.kind in _UNBLOCKING or option.rule == "both"):
        unseen = blocking.unseen
        amount = unseen.amount or unseen.weight * mean_amount  # a declined payment may show none
        if_events = unseen.weight * max(costs.miss, costs.review) + amount * costs.by_amount
        saving = saving.widened(if_events, unseen.weight * costs.false_block)
    if (unknown := conditions.unlabelled_alerts) and _may_drop_alerts(option):
        per_case = gain_per_case(costs, mean_amount)
        saving = saving.widened(*(unknown * max(each, 0.0) for each in per_case))
    return replace(option, saving=saving)


def _may_drop_alerts(option: Option) -> bool:
    return option.rule != "either" and not (option.kind == "threshold" and option.extra_alerts >= 0)

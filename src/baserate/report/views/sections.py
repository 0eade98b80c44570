"""Which sections follow page one."""

from typing import get_args

from baserate.core.audit import Audit
from baserate.core.inputs import Section

# The others work from the figures that reviewers can contradict, or unchecked alerts leave open.
_OUTLASTS_REVIEW: tuple[Section, ...] = ("review", "open_month", "trend", "segments")
# These teach how to have fewer false alarms.
_FOR_FLAGGING_LESS: tuple[Section, ...] = ("fix", "second_opinion", "sweep")
_WHAT_A_FLAG_TELLS: tuple[Section, ...] = ("sources", "fallacy")
# The section that best explains a kind of advice, where that is not the usual one.
_EXPLAINS: dict[str, Section] = {
    "detector": "rivals",
    "retire_rules": "rules",
    "second_opinion": "second_opinion",
    "operating_point": "costs",
    "expected_loss": "expected_loss",
    "segment_thresholds": "segment_thresholds",
    "no_detector": "costs",
}
_USUAL_CHOICE: tuple[Section, ...] = ("raising", "thresholds", "costs", "rivals", "unknown_misses")


def sections_of(audit: Audit) -> list[list[Section]]:
    """Of each inner list, the report has the first section that has anything to say."""
    asked = audit.scenario.look.sections
    order: tuple[Section, ...] = get_args(Section)
    contradicted = audit.verdict.diagnosis == "contradicted"
    in_doubt = contradicted or audit.corrections.unchecked_alerts
    disowned = set(order).difference(_OUTLASTS_REVIEW) if in_doubt else set()
    wanted = {name for name in order if name in asked}
    if "all" in asked:
        wanted |= set(order) - _against_the_advice(audit)
    places = [[name] for name in order if name in wanted]
    if "brief" in asked and "all" not in asked:
        own = _EXPLAINS.get(audit.recommendation.kind)
        choice: list[Section] = ["review"] if disowned else [*filter(None, [own]), *_USUAL_CHOICE]
        changed: list[Section] = ["open_month" if audit.early_warnings else "trend"]
        brief: list[list[Section]] = [changed, ["segments"], choice]
        places = [place for place in brief if wanted.isdisjoint(place)] + places
    return [[name for name in place if name not in disowned] for place in places]


def _against_the_advice(audit: Audit) -> set[Section]:
    """The lessons on false alarms, under advice to raise more or to start again, unless asked."""
    chosen, scenario = audit.recommendation.option, audit.scenario
    useless = audit.verdict.diagnosis == "useless_score"
    flags_more = chosen and chosen.extra_caught > 0 and chosen.extra_false_alarms > 0
    if not (flags_more or useless):
        return set()
    second = audit.second_opinion
    called_for = {
        "fix": audit.recommendation.kind == "operating_point",  # it holds the menu of settings
        "second_opinion": second and (second.source != "copy" or second.with_overlap),
        "sweep": scenario.sweep,
    }
    dropped = {name for name in _FOR_FLAGGING_LESS if not called_for[name]}
    return dropped.union(_WHAT_A_FLAG_TELLS if useless else ())

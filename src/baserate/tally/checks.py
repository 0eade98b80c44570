"""Refusals that only the totals can show: nothing to audit, or labels that leave it a guess."""

from baserate.core.evidence.tally import Tally
from baserate.core.inputs import Columns, DataSource, Scenario
from baserate.errors import refusal
from baserate.tally.blocks import all_blocked
from baserate.tally.cells import Cells
from baserate.tally.corrections import Corrected
from baserate.tally.first_pass import FirstPass

_BLANKS_ALLOWED = 0.01


def check_labels(source: DataSource, cells: Cells) -> None:
    labelled, alerts, cleared = cells.labelled, cells.alerts.cases, cells.cleared.cases
    blank_alerts, blank_cleared = cells.blank_alerts.cases, cells.blank_cleared.cases
    too_many = blank_alerts > _BLANKS_ALLOWED * alerts or blank_cleared > _BLANKS_ALLOWED * cleared
    if source.unlabelled is None and too_many and not cleared:
        raise refusal(
            f"label: blank for {blank_alerts:,.0f} of {alerts:,.0f} alerts. Say what a blank "
            "means: `unlabelled: negative` (the alert was false) or `unlabelled: sampled` (it is "
            "open or was not checked, and is taken to be like those that were).",
            "data",
            "label",
        )
    if source.unlabelled is None and too_many:
        raise refusal(
            f"label: blank for {blank_alerts:,.0f} of {alerts:,.0f} flagged and "
            f"{blank_cleared:,.0f} of {cleared:,.0f} unflagged cases. Say what a blank means: "
            "`unlabelled: negative` (nobody complained, so the case was fine), "
            "`unlabelled: sampled` (the labelled cases were picked at random among the flagged "
            "and among the unflagged) or `unlabelled: unknown` (only alerts were checked).",
            "data",
            "label",
        )
    if source.labels_are_sampled and alerts == blank_alerts > 0:
        raise refusal(
            f"label: none of the {alerts:,.0f} flagged cases has a label, so there is nothing to "
            "audit yet. Label a random sample of them.",
            "data",
            "label",
        )
    only_complaints = labelled.missed.cases and not labelled.left_alone.cases and blank_cleared
    if source.unlabelled == "sampled" and only_complaints:
        raise refusal(
            f"unlabelled: every labelled unflagged case ({labelled.missed.cases:,.0f}) is "
            "positive, so they look like complaints and not a random sample. If nobody "
            "complained about the rest, write `unlabelled: negative`.",
            "data",
            "unlabelled",
        )
    list_alone = source.positives and not source.label
    caught, missed = labelled.caught.cases, labelled.missed.cases
    if list_alone and alerts and missed and not caught:
        raise refusal(
            f"positives: the list holds {missed:,.0f} of the cases but not one of the "
            f"{alerts:,.0f} alerts. A blocked case never charges back, so every catch would count "
            "as a false alarm. Add the review team's verdicts as `label`, or add the confirmed "
            "alerts to the list.",
            "data",
            "positives",
        )


def check_any_cases(gathered: FirstPass, audited: Columns) -> None:
    if gathered.daily.filled():
        return
    if gathered.unseen:
        raise all_blocked(gathered.unseen)
    if gathered.indeterminate:
        raise refusal(
            f'indeterminate: no case has a clear result in the column "{audited.flag}", so there '
            "is nothing to audit. List only the values that are neither an alert nor an all-clear.",
            "detectors",
            0,
            "indeterminate",
        )
    raise refusal(
        f'the column "{audited.score or audited.flag}" is blank in every row, so there is nothing '
        "to audit. Name the column that holds the detector's output.",
        "detectors",
        0,
    )


def check_questions_can_be_answered(scenario: Scenario, tally: Tally, audited: Columns) -> None:
    if audited.threshold_by and not audited.thresholds and not tally.misses_known:
        raise refusal(
            "threshold_by: a threshold for each value cannot be chosen while misses are unknown. "
            "Label a random sample of the unflagged cases, or list the column under data.segments.",
            "detectors",
            0,
            "threshold_by",
        )
    scores = tally.detectors[0].scores
    if (
        scenario.risk_thresholds
        and scenario.look.domain != "medical"
        and not (scores and scores.probabilities)
    ):
        raise refusal(
            f'risk_thresholds: the scores in "{audited.score}" are not risks between 0 and 1. '
            "Name a column of probabilities, or remove risk_thresholds.",
            "risk_thresholds",
        )


def check_base_rate(scenario: Scenario, headline: Corrected) -> None:
    seen = headline.table.counts
    if scenario.base_rate and headline.misses_known and not (seen.events and seen.non_events):
        lacking = "negative" if seen.events else "positive"
        raise refusal(
            f"base_rate: the audited cases include no {lacking} one, so they cannot be restated at "
            "another base rate. Check `label` and `positive`, or leave `base_rate` out.",
            "base_rate",
        )

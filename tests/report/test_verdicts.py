"""No verdict that its range contradicts, and none that argues with the advice."""

import re

import polars as pl
import pytest

import baserate
from baserate.core.findings.shares import Share
from baserate.core.stats.proportion import Proportion
from tests.report.random_scenarios import blocks_of, random_reports

APPROVAL = "not broken|meets the standard|is worth its cost"
# A headline's words, the share they speak of, and where its whole range must then lie.
MEANINGS = [
    (r"^Nearly all [\w ]+ are false", "share_real", 0, 0.1),
    (r"^Most [\w ]+ are false", "share_real", 0, 0.5),
    (r"^About half [\w ]+ are false", "share_real", 0.4, 0.6),
    (r"^Most [\w ]+ are real", "share_real", 0.5, 1),
    (r"^Nearly all [\w ]+ are real", "share_real", 0.9, 1),
    (r"^Every [\w ]+ is real", "share_real", 1, 1),
    (r"(?i)nearly all [\w ]+ are missed", "share_missed", 0.9, 1),
    (r"and nearly all [\w ]+ are (caught|found|spotted)", "share_missed", 0, 0.1),
]


def counts(caught, false_alarms, missed, left_alone, **changes):
    names = ("true_positives", "false_positives", "false_negatives", "true_negatives")
    table = dict(zip(names, (caught, false_alarms, missed, left_alone), strict=True))
    return {"detectors": [{"counts": table}]} | changes


def rates(sensitivity, false_positive_rate, base_rate="0.1%", **changes):
    point = {"sensitivity": sensitivity, "false_positive_rate": false_positive_rate}
    return {"base_rate": base_rate, "population": 1_000_000, "detectors": [point]} | changes


def text_of(scenario):
    return " ".join(blocks_of(baserate.to_html(baserate.audit(scenario))))


@pytest.mark.parametrize(("words", "figure", "low", "high"), MEANINGS)
def test_the_whole_range_bears_out_the_headline(words, figure, low, high):
    found = [report for report in random_reports() if re.search(words, report.blocks[1])]
    assert found
    for seed, audit, _ in found:
        share = getattr(audit.verdict, figure)
        assert low - 1e-9 <= share.low <= share.high <= high + 1e-9, seed


def test_a_sample_never_shows_all_or_none():
    absolute = r"(?i)no [\w ]+ (?<!what )is missed|every [\w ]+ is (real|a false)|(right|\?) 100%"
    for seed, audit, blocks in random_reports():
        if audit.detectors[0].observed:
            assert not re.search(absolute, " . ".join(blocks)), seed


def test_chance_is_invoked_only_when_the_ranges_prove_it():
    for seed, audit, blocks in random_reports():
        detector = audit.detectors[0]
        if re.search(r"no better than chance|is broken: ", " ".join(blocks)):
            caught = Share(detector.sensitivity, detector.intervals.sensitivity)
            wrongly = Share(detector.false_positive_rate, detector.intervals.false_positive_rate)
            assert caught.high <= wrongly.low + 1e-9 or wrongly.value == 1, seed


def test_approval_argues_with_nothing():
    approved = [r for r in random_reports() if re.search(APPROVAL, " ".join(r.blocks))]
    assert len(approved) >= 5
    for seed, audit, blocks in approved:
        assert audit.recommendation.kind not in ("no_detector", "replace", "detector"), seed
        assert audit.review is None or audit.review.consistent, seed
        if re.search("not broken|meets the standard", " ".join(blocks)):
            assert not audit.breached, seed
            assert all(claim.finding != "overstated" for claim in audit.claims), seed
            assert not audit.options[0].unworked_alerts, seed
            assert audit.verdict.share_missed.value <= 0.3 + 1e-9, seed


def test_the_headline_blames_the_error_that_the_advice_cuts():
    for seed, audit, blocks in random_reports():
        chosen = audit.recommendation.option
        if chosen and chosen.extra_caught > 0 and chosen.extra_false_alarms > 0:
            assert not re.search(r"false alarms(, and they|$)", blocks[1]), seed
        if chosen and chosen.extra_caught < 0 and not (audit.prices and audit.prices.by_amount):
            assert not re.search(r"missed, and (that is|more could)", blocks[1]), seed


@pytest.mark.parametrize(
    ("scenario", "diagnosis", "unsaid"),
    [
        (counts(850, 300, 150, 700), "fair", "chance would|than chance|is weak"),
        (counts(520, 500, 480, 500), "weak", "broken"),
        (counts(0, 20, 44, 5916), "misses_most", "broken|repair"),
        (counts(7, 6, 1028, 9279), "misses_most", "more data|too early"),
        (counts(12, 30, 0, 5000), "rarity", "is missed|right 100%"),
        (rates("56%", "0.1%"), "misses_many", APPROVAL),
        (rates("95%", "0.1%", claims={"precision": "90%"}), "claim_fails", APPROVAL),
        (rates("95%", "0.1%", capacity=500), "swamped", APPROVAL),
        (rates("95%", "0.1%", limits={"min_precision": "60%"}), "below_limits", APPROVAL),
        (rates("90%", "3%", 1e-5, costs={"false_alarm": 4, "miss": 900}), "not_worth_it", APPROVAL),
    ],
)
def test_each_rung_of_the_ladder(scenario, diagnosis, unsaid):
    assert baserate.audit(scenario).verdict.diagnosis == diagnosis
    assert not re.search(unsaid, text_of(scenario))


def test_a_contradicted_model_card_is_not_repeated():
    text = text_of(rates("95%", "0.1%", reviewed={"alerts": 400, "real": 41}))
    report = text.partition("Appendix")[0]
    assert not re.search("950|1,949|About half", report)
    assert "Most alerts turn out to be false alarms." in report


def test_contradicted_figures_meet_no_limit():
    limits = {"min_precision": "40%", "min_sensitivity": "90%", "max_false_positive_rate": "0.05%"}
    scenario = rates("95%", "0.1%", reviewed={"alerts": 400, "real": 41}, limits=limits)
    assert [check.met for check in baserate.audit(scenario).limits.values()] == [False, None, False]
    assert "10% of alerts are real, against a minimum of 40%. On paper, 0.1% of" in text_of(
        scenario
    )


def test_a_study_panel_is_not_read_as_the_clinic():
    text = text_of(counts(900, 200, 100, 1800, domain="medical"))
    assert "hold for the people studied, of whom about 33 in 100 have the condition" in text
    assert "Where only 1 in 100 has the condition, the share of positive results" in text
    assert "that are real would be 8.3%, not 82%" in text
    assert "studied" not in text_of(counts(900, 200, 100, 1800, domain="medical", base_rate="2%"))


def test_reported_misses_are_never_good_news():
    found = [r for r in random_reports() if r.audit.detectors[0].sensitivity_at_most]
    assert found
    for seed, audit, blocks in found:
        assert audit.verdict.missed in (None, "most", "nearly_all"), seed
        assert not re.search(r"not broken|meets the standard|are caught", blocks[1] + blocks[2]), (
            seed
        )

    scores = [0.9] * 100 + [0.1] * 900
    labels = [1] * 95 + [0] * 5 + [1] * 5 + [None] * 895
    scenario = {
        "data": {"label": "label", "unlabelled": "negative"},
        "detectors": [{"score": "score", "threshold": 0.5}],
    }
    audit = baserate.audit(scenario, pl.DataFrame({"score": scores, "label": labels}))
    blocks = blocks_of(baserate.to_html(audit))
    assert audit.verdict.diagnosis == "misses_unproven"
    assert "but only reported misses are known" in blocks[1]
    assert "catches at most 95% of all real events" in " ".join(blocks)


def test_a_share_after_the_queue_keeps_the_number_of_cases():
    flagged = Share(0.8, Proportion(80, 20).interval())
    assert flagged.moved_to(0.4).interval == pytest.approx(Proportion(40, 60).interval())


def test_a_limit_met_on_reported_misses_says_what_would_break_it():
    rows = {
        "score": [0.9] * 100 + [0.1] * 900,
        "label": [1] * 90 + [0] * 10 + [1] * 10 + [None] * 890,
    }
    scenario = {
        "data": {"label": "label", "unlabelled": "negative"},
        "detectors": [{"score": "score", "threshold": 0.5}],
        "limits": {"min_sensitivity": "60%"},
    }
    page = " ".join(blocks_of(baserate.to_html(baserate.audit(scenario, pl.DataFrame(rows)))))
    # 90 catches are 60% once there are 60 misses, of which 10 were reported.
    assert "below the minimum if more than 83% of misses go unreported" in page

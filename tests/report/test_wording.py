"""The words must be true and natural whatever the numbers."""

import re

import pytest

import baserate
from baserate.report.views.view import View
from tests.report.random_scenarios import blocks_of, random_reports

CLUMSY = [
    r"\b(nan|inf|None|Undefined)\b(?! of)",
    r"[{}]",
    r"(?<![\d,.])1 (more |fewer |real )?(alerts|false alarms|cases|frauds|people|are)\b",
    r"(?<![\d,.])([2-9]|\d\d+) (alert|false alarm|transaction|person)\b(?!s)",
    r"fewer than 1 (more|fewer)",
    r"\w [,.;:](?!\d)",
    r"\b([a-z]{2,}) \1\b",
    r"\ba (a|e|i|o)\w+|\ban [b-df-gj-np-tv-z]\w+",
    r"\d(e-|e\+)\d",
    r"(?<![.\d])-\d(?!.*threshold)",
]
NORTHPAY = {
    "domain": "fraud",
    "population": 1_000_000,
    "period": "day",
    "base_rate": "0.1%",
    "detectors": [{"sensitivity": "95%", "false_positive_rate": "0.1%"}],
}


def text_of(scenario):
    return " ".join(blocks_of(baserate.to_html(baserate.audit(scenario))))


def rates(sensitivity, false_positive_rate, **changes):
    point = {"sensitivity": sensitivity, "false_positive_rate": false_positive_rate}
    return NORTHPAY | {"detectors": [point]} | changes


@pytest.fixture(scope="module")
def reports():
    return random_reports()


def test_no_sentence_is_clumsy(reports):
    found = [
        (seed, block)
        for seed, _, blocks in reports
        for block in blocks
        if any(re.search(pattern, block) for pattern in CLUMSY)
    ]
    assert found[:5] == []


def test_counts_add_up_for_every_choice(reports):
    for _, audit, _ in reports:
        for option in audit.options:
            counted = option.worked.frequencies
            parts = (counted.caught, counted.false_alarms, counted.missed, counted.left_alone)
            if audit.base_rate is None:
                parts = (counted.caught, counted.false_alarms, counted.cleared)
            else:
                assert counted.events.whole == audit.options[0].worked.frequencies.events.whole
            assert sum(part.whole for part in parts) == audit.conditions.reference_class.cases


def test_all_or_none_is_printed_only_when_exact(reports):
    for seed, audit, blocks in reports:
        detector, text = audit.detectors[0], " ".join(blocks)
        for name in ("precision", "sensitivity"):
            if figure := re.search(rf"\? (0|100)% \({name}\)", text):
                assert getattr(detector, name) == int(figure[1]) / 100, seed
        if re.search(r"all-clear is right 100%", text):
            assert detector.negative_predictive_value == 1, seed


def test_a_medical_report_speaks_of_people_and_tests(reports):
    medical = [" ".join(b) for _, audit, b in reports if audit.scenario.look.domain == "medical"]
    assert len(medical) > 10
    for text in medical:
        assert not re.findall(r"(?i)fraud|customer|transaction|detector|\balerts?\b|\bmodel", text)


def test_northpay_reads_as_worked_by_hand():
    stricter = {"name": "Stricter", "sensitivity": "90%", "false_positive_rate": "0.01%"}
    detector = NORTHPAY["detectors"][0] | {"operating_points": [stricter]}
    costs = {"false_alarm": 5, "miss": 200, "currency": "USD"}
    text = text_of(NORTHPAY | {"detectors": [detector], "costs": costs})
    for sentence in [
        "About half of the fraud alerts are false alarms",
        "Of the 1,949 transactions flagged each day, 950 are fraud (49%) and 999 are legitimate.",
        "Of the 1,000 frauds, 50 are missed (5%).",
        "Keep today’s setting: “Stricter” would cost $5,505 more a day",
        "at least 928 of the 1,000 frauds",
        "90% needs 105 false alarms or fewer",
        "The detector is not broken; fraud is rare.",
    ]:
        assert sentence in text


@pytest.mark.parametrize(
    ("scenario", "said", "unsaid"),
    [
        (rates("99%", "0.1%", base_rate="40%"), "nearly all frauds are caught", "standard"),
        (
            rates("99%", "0.1%", base_rate="40%", target_precision="95%"),
            "meets the standard",
            "broken",
        ),
        (rates(0, 0), "The detector flags nothing", "not broken"),
        (rates(0, 0, costs={"false_alarm": 1, "miss": 9}), "repair or replace", "Keep today"),
        (rates("50%", "50%"), "at random would do at least as well", "worth having"),
        (
            rates("99%", "0.1%", base_rate="40%", limits={"min_sensitivity": "99.9%"}),
            "against a minimum of 99.9%",
            "meets the standard",
        ),
        (rates("99%", "0.1%", base_rate="40%"), "has little left to add", "different mistakes"),
        (rates("50%", "3%", base_rate=1e-5), "the rest are legitimate", "1,000 are legitimate"),
        (rates("95%", "4.04%"), "about 4 in 100 legitimate", "40 in 1,000"),
        (rates("90%", "9%", domain="medical"), "people who have", "people that"),
        (rates("80%", 0), "Every fraud alert is real", "100% of legitimate"),
        (rates("1%", "5%"), "The detector is broken", "not broken"),
        (
            rates("99.99%", "0.1%"),
            "Fewer than 1 fraud a day is missed, about 3 a month",
            "0 frauds",
        ),
        (rates("95%", "0.1%", population=100), "catches fewer than 1 fraud a day", "each day"),
        (rates("95%", "1%", claims={"accuracy": "99.9%"}), "accuracy does not hold", "holds"),
        (rates("95%", "0.1%", population=None), "per 100,000 transactions", " a day"),
        (
            rates("60%", "3%", base_rate=1e-5, costs={"false_alarm": 4, "miss": 900}),
            "costs more than having none",
            "Keep today",
        ),
        (
            NORTHPAY | {"reviewed": {"alerts": 400, "real": 41}},
            "Only 10% of the alerts checked were real, not the 49% predicted",
            "not broken",
        ),
    ],
)
def test_each_regime_has_its_own_words(scenario, said, unsaid):
    text = text_of(scenario)
    assert said in text
    assert not re.search(rf"(?<![\d,]){re.escape(unsaid)}", text)


def test_a_wide_range_leads_page_one():
    counts = {
        "true_positives": 45,
        "false_negatives": 5,
        "false_positives": 0,
        "true_negatives": 50,
    }
    text = text_of({"base_rate": "0.1%", "population": 100_000, "detectors": [{"counts": counts}]})
    assert "Too few cases to tell how many alerts are real" in text
    assert "The true share that are real could be as low as 1.1%." in text


@pytest.mark.parametrize(
    ("scenario", "offered"),
    [
        (NORTHPAY, True),
        (rates("50%", "50%"), False),
        (NORTHPAY | {"reviewed": {"alerts": 400, "real": 41}}, False),
    ],
)
def test_page_one_offers_an_assumed_second_opinion_only_for_a_sound_detector(scenario, offered):
    assert any(option.assumed for option in View(baserate.audit(scenario)).choices) == offered


@pytest.mark.parametrize(
    ("score", "said"),
    [
        (0.9, "Every alert that the review team gets to is real"),
        (0.6, "Among the alerts worked, the detector raises 40 false alarms to catch 10 real"),
    ],
)
def test_the_worth_of_a_swamped_detector_is_that_of_the_alerts_worked(score, said):
    table = {"s": [score, 0.6, 0.1], "y": [1, 0, 0], "n": [100, 400, 500]}
    scenario = {
        "population": 1000,
        "capacity": 50,
        "detectors": [{"score": "s", "threshold": 0.5}],
        "data": {"label": "y", "count": "n"},
    }
    audit = baserate.audit(scenario, table)
    assert said in " ".join(blocks_of(baserate.to_html(audit)))

from dataclasses import fields
from datetime import date, datetime
from pathlib import Path

import pytest

from baserate.core import inputs
from baserate.core.stats.rates import Counts, OperatingPoint
from baserate.errors import BaserateError, Problem
from baserate.scenario import syntax
from baserate.scenario.load import load
from tests.scenario.samples import RATES, SCORED, counts, data, rates


def test_stated_rates_in_full(read):
    scenario = read("""
        title: NorthPay
        domain: Fraud
        words: {case: [person, people], is_event: [is ill, are ill], team: the clinic}
        population: 2.5 million
        period: Daily
        Base Rate: 1 in 1,000
        claims: {accuracy: 99.90%, recall: 0.95}
        detectors:
          - name: Production
            recall: 95%
            specificity: 99.9%
            operating-points:
              - {name: Strict, sensitivity: 90%, falsePositiveRate: 0.01%}
          - {sensitivity: 50%, false_positive_rate: 0}
        costs: {false_alarm: €5, miss: 200 eur, review: 0,50}
        capacity: 2,500
        target_precision: 90%
        sweep: 0.1%, 1%
        second_opinion: {overlap: 10%, detector: detector 2}
        reviewed: {alerts: 400, real: 41}
        limits: {min_precision: 40%, max_data_age: 2 weeks}
        as_of: 31 Dec 2026
        email: {to: "Ann Lee <ann@example.com>; bo@bücher.example", when: Breach}
        paper: letter
        accent: Dark Red
        note: |
          One.
          Two.
    """)
    strict = inputs.NamedPoint("Strict", OperatingPoint(0.9, 0.0001))
    words = {
        "case": "person", "cases": "people", "is_event": "is ill", "are_events": "are ill",
        "team": "the clinic",
    }  # fmt: skip
    rounding = [detector.rounding for detector in scenario.detectors]
    ends = [rate for points in rounding for point in points for rate in vars(point).values()]
    assert ends == pytest.approx([0.945, 0.0015, 0.955, 0.0005, 0.495, 0.005, 0.505, 0])
    assert scenario == inputs.Scenario(
        title="NorthPay",
        detectors=(
            inputs.Detector("Production", OperatingPoint(0.95, 0.001), (strict,), rounding[0]),
            inputs.Detector("Detector 2", OperatingPoint(0.5, 0), (), rounding[1]),
        ),
        population=2_500_000,
        period="day",
        base_rate=0.001,
        claims=(inputs.Claim("accuracy", 0.999, 4), inputs.Claim("sensitivity", 0.95, 2)),
        costs=inputs.Costs(5, 200, 0.5, currency="EUR"),
        capacity=2500,
        target_precision=0.9,
        sweep=(0.001, 0.01),
        second_opinion=inputs.SecondOpinion(0.1, detector=1),
        reviewed=inputs.Reviewed(400, 41),
        limits=inputs.Limits(min_precision=0.4, max_data_age=14),
        as_of=date(2026, 12, 31),
        look=inputs.Look("fraud", words, "Letter", "#8b0000", note="One.\nTwo."),
        email=inputs.Email(("ann@example.com", "bo@xn--bcher-kva.example"), when="breach"),
    )


def test_data_in_full_keeps_labels_and_columns_as_typed(read):
    scenario = read("""
        data:
          path: scored/*.csv
          label: 2024
          positive: [1, yes, 007, true]
          negative: no
          id: id
          positives: list.csv
          amount: amount
          time: day
          trend: Monthly
          window: {from: 2026-01-01}
          labels_mature_after: 0
          segments: [channel, Channel, 1.50]
        detectors:
          - {score: s, threshold: -4, lower_is_riskier: yes, flag: f, flagged: [1,2]}
        costs: {false_alarm: 5, miss: amount, miss_fee: 15}
        period: day
        capacity: 100
    """)
    assert scenario.data == inputs.DataSource(
        path="scored/*.csv",
        label="2024",
        positive=("1", "yes", "007", "true"),
        negative=("no",),
        id="id",
        positives=(inputs.PositivesList("list.csv", "id"),),
        amount="amount",
        time="day",
        trend="month",
        window=inputs.DateRange(date(2026, 1, 1)),
        labels_mature_after=0,
        segments=("channel", "1.50"),
    )
    assert scenario.detectors[0].evidence == inputs.Columns("s", -4, True, "f", ("1", "2"))
    assert scenario.costs == inputs.Costs(5, 15, by_amount=True)


def test_precision_becomes_a_false_positive_rate(read):
    point = read(rates("recall: 70%, precision: 35%")).detectors[0].evidence
    real, false = 0.01 * point.sensitivity, 0.99 * point.false_positive_rate
    assert real / (real + false) == pytest.approx(0.35)


def test_a_rivals_precision_holds_at_the_base_rate_of_the_counts(read):
    scenario = read(f"detectors: [{counts(5, 5, 5, 85)}, {{recall: 90%, precision: 50%}}]")
    assert scenario.detectors[0].evidence == Counts(5, 5, 5, 85)
    assert scenario.detectors[1].evidence.false_positive_rate == pytest.approx(0.1)


def test_of_two_rates_that_agree_the_finer_counts(read):
    keys = "recall: 90%, false_positive_rate: 1%, specificity: 99.25%, precision: 55%"
    assert read(rates(keys)).detectors[0].evidence == OperatingPoint(0.9, 0.0075)


def test_title_and_folder_come_from_the_file(tmp_path):
    file = tmp_path / "card_fraud-2026-12.yaml"
    file.write_text(data())
    scenario = load(file).scenario
    assert (scenario.title, scenario.data.folder) == ("Card fraud 2026-12", tmp_path)


def test_a_mapping_takes_python_values():
    scenario = load(
        {
            "data": {"path": Path("a.csv"), "label": "y", "positive": True, "segments": ("a", 1)},
            "detectors": ({"score": "s", "threshold": 0.1 + 0.2},),
            "costs": {"false_alarm": 1.125, "miss": 200, "review": None},
            "as_of": datetime(2026, 12, 31, 23, 59),
        }
    ).scenario
    assert scenario.title == "Detector audit"
    assert scenario.data == inputs.DataSource(Path(), "a.csv", "y", ("true",), segments=("a", "1"))
    assert scenario.detectors[0].evidence.threshold == 0.1 + 0.2
    assert (scenario.costs.false_alarm, scenario.as_of) == (1.125, date(2026, 12, 31))


def test_a_given_table_needs_no_path():
    source = {"data": {"label": "y"}, "detectors": [{"flag": "f"}]}
    assert load(source, table_given=True).scenario.data.path is None
    with pytest.raises(BaserateError, match=r"scenario\.data: path: it is missing"):
        load(source)


def test_locate_finds_the_key_or_its_nearest_parent(write):
    loaded = load(write("detectors: [{flag: f}]\ndata:\n  path: a.csv\n  label: y\n"))
    problems = [
        Problem("a", key=("data", "label")),
        Problem("b", key=("data", "positive")),
        Problem("c", "a.csv:9", ("data", "label")),
        Problem("d"),
    ]
    located = str(loaded.locate(BaserateError(problems))).splitlines()
    assert located == ["a.yaml:4: a", "a.yaml:2: b", "a.csv:9: c", "d"]


def test_text_stays_text_on_one_line(read):
    scenario = read(RATES + r'title: "<b>{{ 7*7 }}\r\nBcc: x \e[31m\u202e$5 or $200"')
    assert scenario.title == "<b>{{ 7*7 }} Bcc: x [31m$5 or $200"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("queue", "queue"), ("[0.9, 0.5]", (0.5, 0.9)), ("0.5, 0.9", (0.5, 0.9)), ("700", (700,))],
)
def test_sampled_by_is_a_column_or_rising_score_edges(read, typed, meant):
    start = "detectors: [{score: s, threshold: 1}]\ndata:\n  path: d\n  label: y\n"
    assert read(f"{start}  sampled_by: {typed}").data.sampled_by == meant


def test_names_from_the_data_are_not_respelled_as_keys_are(read):
    scenario = read("""
        detectors:
          score: s
          threshold_by: c
          threshold: {Web Shop: 0.5, -1: 0.3, 18-25: 0.2, payPal: 0.1}
        data: {path: a.csv, label: y, amount: a, currency: {rates: {US Dollar: 0.9}}}
        costs: {false_alarm: 1, miss: amount, currency: EUR}
    """)
    thresholds = dict(scenario.detectors[0].evidence.thresholds)
    assert thresholds == {"Web Shop": 0.5, "-1": 0.3, "18-25": 0.2, "payPal": 0.1}
    assert scenario.data.currency.rates == {"EUR": 1, "US DOLLAR": 0.9}


@pytest.mark.parametrize(
    ("typed", "seconds"), [("90", 90), ("2s", 2), ("5m", 300), ("20 Mins", 1200), ("2 hours", 7200)]
)
def test_durations(read, typed, seconds):
    query = f"data: {{query: SELECT 1, label: y, timeout: {typed}}}"
    assert read(SCORED + query).data.timeout == seconds


@pytest.mark.parametrize(
    ("keys", "filled"),
    [
        (syntax.ScenarioKeys, (inputs.Scenario, inputs.Look)),
        (syntax.DataKeys, (inputs.DataSource,)),
        (syntax.LimitKeys, (inputs.Limits,)),
        (syntax.EmailKeys, (inputs.Email,)),
    ],
)
def test_no_key_is_accepted_and_then_ignored(keys, filled):
    assert set(keys.model_fields) <= {field.name for each in filled for field in fields(each)}


def test_a_choice_may_have_a_space_or_a_hyphen_for_its_underscore(read):
    scenario = read(data("unscored: Left out") + "paper: US Letter\nsections: [open-month]")
    chosen = (scenario.data.unscored, scenario.look.paper, scenario.look.sections)
    assert chosen == ("left_out", "Letter", ("open_month",))

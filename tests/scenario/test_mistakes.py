import pytest

from tests.scenario.samples import RATES, SCORED, counts, data, rates

IN_EUROS = "costs: {false_alarm: 1, miss: 2, currency: EUR}"
NO_THRESHOLD = "detectors: [{score: s}]\ndata: {path: a.csv, label: y"


def test_all_mistakes_come_at_once_in_line_order(mistakes):
    assert mistakes("""\
        base_rate: 2%
        capacity: 10
        detectors:
          - sensitivity: 95
            false_positive_rate: 1%
            specificity: 90%
          - score: s
            treshold: 0.5
    """) == [
        "a.yaml:2: capacity: it cannot be compared with the alerts while the real volume is "
        "unknown. Add population, the number of cases per period.",
        "a.yaml:4: sensitivity: 95 is more than 1. Write 95% or 0.95.",
        "a.yaml:6: specificity: 90% means a false_positive_rate of 10%, not 1%. "
        "Keep the one that is right.",
        "a.yaml:7: detectors: this detector reads columns, but there is no data section. "
        "Add data, with its path and label.",
        'a.yaml:8: unknown key "treshold". Did you mean "threshold"?',
    ]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("title: x", "detectors: it is missing"),
        ("detectors: []", "list is empty"),
        ("detectors: [a]", "takes keys"),
        ("detectors: [{name: a}]", "no evidence"),
        (rates("sensitivty: 9%, specificity: 9%"), 'Did you mean "sensitivity"'),
        (rates("recall: 9%, fpr: 9%"), 'Did you mean "false_positive_rate"'),
        (rates("recall: 9%"), "false_positive_rate: it is missing"),
        (rates("specificity: 9%"), "sensitivity: it is missing"),
        (rates("recall: 9%, score: s"), "mixes recall and score"),
        (rates("recall: 9%, sensitivity: 8%, precision: 9%"), "recall: 9% contradicts"),
        (rates("recall: 90%, specificity: 99%, precision: 90%"), "precision: 90% contradicts"),
        (rates("recall: 90%, precision: 0.1%"), "impossible"),
        (rates("recall: 0, precision: 0"), "Give false_positive_rate"),
        (RATES.replace("base_rate: 1%", ""), "need base_rate"),
        (RATES.replace("1%", "0"), "above 0% and below 100%"),
        (RATES + "target_precision: 100%", "above 0% and below 100%"),
        (RATES + "threshold: 1", "belongs under detectors"),
        (RATES + "costs: {false_alarm: 1, miss: 1, capacity: 1}", "top level"),
        (RATES + "period: fortnight", "Write hour, day"),
        (RATES + "population: 10.5", "whole number"),
        (RATES + "title: [a]", "takes one value"),
        (RATES + "as_of: 03/04/2026", "Write 2026-03-04 or 2026-04-03"),
        (RATES + "as_of: 2026-02-30", "not a date"),
        (RATES + "accent: red;x", "not a colour"),
        (RATES + "words: {case: [a, b], cases: c}", "another plural"),
        (RATES + "costs: {miss: 5}", "false_alarm: it is missing"),
        (RATES + "costs: {false_alarm: 0, miss: 0}", "all are 0"),
        (RATES + "costs: {false_alarm: -1, miss: 5}", "negative"),
        (RATES + "costs: {false_alarm: 1, miss: amount}", "needs data.amount"),
        (RATES + "costs: {false_alarm: 1, miss: 2, miss_fee: 3}", "only with miss: amount"),
        (RATES + "costs: {false_alarm: 1, miss: 2, currency: XYZ}", "not a currency"),
        (RATES + "costs: {false_alarm: $1, miss: 2, currency: EUR}", "one currency"),
        (RATES + "costs: {false_alarm: $1, miss: £2}", "one currency"),
        (RATES + "reviewed: {alerts: 4, real: 5}", "more than the 4 alerts"),
        (RATES + "reviewed: {alerts: 0, real: 0}", "1 or more"),
        (RATES + "limits: {max_data_age: 3}", "data.time or as_of"),
        (RATES + "second_opinion: {detector: Detector}", "audited detector itself"),
        (RATES + "second_opinion: {detector: B}", "no detector"),
        (RATES + "second_opinion: {detector: B, recall: 1%}", "both rates and a detector"),
        (RATES + "email: {when: always}", "names nobody"),
        (RATES + "email: {to: risk}", "not an email address"),
        (RATES + r'email: {to: "a@example.com\nBcc: b@example.com"}', "not an email address"),
        (RATES + "email: {to: a@example.com, site: 'javascript:x'}", "web address"),
        (RATES + "data: {path: a.csv, label: y}", "first detector"),
        (f"detectors: [{counts(0, 0, 0, 0)}]", "all four are 0"),
        (f"detectors: [{counts(1.5, 0, 0, 0)}]", "whole number"),
        (f"base_rate: 1%\ndetectors: [{counts(0, 1, 0, 1)}]", "no events"),
        (f"detectors: [{counts(1, 1, 1, 1)}, {counts(1, 0, 1, 0)}]", "no non-events"),
        (data().replace("}]", "}, {name: detector, flag: f}]"), "used twice"),
        (data().replace("}]", "}, {recall: 9%, precision: 9%}]"), "known base rate"),
        (data().replace("score: s", "flag: f"), "threshold: it needs a score"),
        (data().replace("}]", ", flagged: a}]"), "flagged: it needs a flag"),
        (NO_THRESHOLD + "}", "threshold: it is missing"),
        (NO_THRESHOLD + ", unlabelled: sampled}\ntarget_precision: 9%", "threshold: it is missing"),
        (SCORED + "data: a.csv", "takes keys"),
        (SCORED + "data: {path: a.csv}", "label: it is missing"),
        (data("trend: month"), "trend: it needs time"),
        (data("window: {to: 2026-01-01}"), "window: it needs time"),
        (data("time: t, window: latest"), "needs trend"),
        (data("time: t, window: {form: 2026-01-01}"), 'Did you mean "from"'),
        (data("time: t, window: {from: 2026-02-01, to: 2026-01-01}"), "Swap them"),
        (data("time: t, labels_mature_after: 2 months"), "like 60 days"),
        (data(r'id: i, positives: "data\new.csv"'), "backslashes"),
        (data("id: i, positives: [b.csv, '']"), "it is blank"),
        (SCORED + "data: {query: SELECT 1, label: y, timeout: 500 ms}", "not a duration"),
        (SCORED + "data: {query: SELECT 1, label: y, timeout: 0}", "not a duration"),
        (data("amount: a, currency: {rates: {USD: 1, usd: 2}}") + IN_EUROS, "a value twice"),
        (data("positives: b.csv"), "it needs id"),
        (data("positives: b.csv, id: i, time: t"), "Add labels_mature_after"),
        (data("positive: a, negative: A"), "also under positive"),
        (data("encoding: klingon"), "not an encoding"),
        (data(r'sheet: "data\new"'), "backslashes"),
        (data("time: t") + "period: day\nbase_rate: 1%\ncapacity: 5", "Add population"),
    ],
)
def test_one_mistake_gives_one_message(mistakes, text, says):
    [message] = mistakes(text)
    assert says in message

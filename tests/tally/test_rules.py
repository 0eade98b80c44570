"""Sets of rules against a slow pandas version, however the firings are written down."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import baserate
from baserate.reading import cases as reading

NAMES = [f"R{number}" for number in range(12)]
COSTS = {"false_alarm": 5, "miss": "amount", "miss_fee": 20, "review": 1}


def firings(seed, rows=1500):
    random = np.random.default_rng(seed)
    label = random.random(rows) < 0.15
    lift = random.choice([0, 1, 8], len(NAMES))
    fired = random.random((rows, len(NAMES))) < 0.04 * np.where(label[:, None], lift, 1)
    table = pd.DataFrame(fired.astype(int), columns=NAMES)
    table["R1"], table["R11"] = table["R2"], 0
    return table.assign(
        id=np.arange(rows),
        label=label.astype(int),
        n=random.integers(0, 9, rows),
        w=random.choice([1.0, 2.5], rows),
        amount=random.integers(1, 90, rows),
        score=random.random(rows) + label * 0.4,
    )


def written(table, form):
    """The table as an export would hold it, and the detector that reads it."""
    if form == "columns":
        return table, {"rules": "R*"}
    names = table[NAMES].apply(lambda row: list(row.index[row == 1]), axis=1)
    rest = table.drop(columns=NAMES)
    if form == "names":
        joined = [(" | " if at % 2 else ";").join(each) for at, each in enumerate(names)]
        return rest.assign(rule=joined), {"rule": "rule"}
    return rest.assign(rule=names).explode("rule"), {"rule": "rule"}


@pytest.mark.parametrize("form", ["columns", "names", "rows"])
@pytest.mark.parametrize("seed", range(3))
def test_figures_match_pandas_in_any_order_batch_or_split(form, seed, tmp_path, monkeypatch):
    table = firings(seed)
    export, detector = written(table, form)
    export = export.sample(frac=1, random_state=seed)
    for part in range(seed + 1):
        export.iloc[part :: seed + 1].to_csv(tmp_path / f"{part}.csv", index=False)
    monkeypatch.setattr(reading, "BATCH_ROWS", (97, 512, 10_000)[seed])
    data = {"label": "label", "id": "id", "count": "n", "weight": "w", "amount": "amount"}
    audit = baserate.audit(
        {
            "data": {"path": str(tmp_path / "*.csv"), **data},
            "detectors": [detector, {"name": "Model", "score": "score", "threshold": 0.9}],
            "costs": COSTS,
        }
    )

    weight, event, fired = table.n * table.w, table.label == 1, table[NAMES] == 1
    worth = weight * np.where(event, table.amount + 20 - 1, -6)
    rules = audit.detectors[0].rules
    assert list(rules) == [name for name in NAMES if form == "columns" or fired[name].any()]
    for name, rule in rules.items():
        own, added = fired[name] & (fired.sum(axis=1) == 1), fired[name] & (table.score < 0.9)
        for rows, alerts, real in (
            (fired[name], rule.alerts, rule.real),
            (own, rule.unique_alerts, rule.unique_real),
            (added, rule.added_alerts, rule.added_real),
        ):
            assert (alerts, real) == pytest.approx((weight[rows].sum(), weight[rows & event].sum()))
        assert rule.worth == pytest.approx(worth[own].sum())
    retire = audit.retire
    gone = fired.any(axis=1) & ~fired.drop(columns=list(retire.rules)).any(axis=1)
    assert retire.alerts_removed == pytest.approx(weight[gone].sum()) and gone.any()
    assert retire.catches_lost == pytest.approx(weight[gone & event].sum())
    assert retire.saving == pytest.approx(-worth[gone].sum())
    beyond = fired.any(axis=1) & (table.score < 0.9) & event
    assert audit.detectors[0].rules_add.real == pytest.approx(weight[beyond].sum())
    assert rules["R1"].twins == ("R2",)
    assert audit.rows.read == table.n.sum()


def test_the_advice_does_not_depend_on_how_the_firings_are_written():
    found = []
    for seed, form in enumerate(["columns", "names", "rows"]):
        export, detector = written(firings(7).drop(columns="R11").assign(R11=lambda t: t.R3), form)
        data = {"label": "label", "id": "id", "count": "n", "amount": "amount"}
        scenario = {"data": data, "detectors": [detector], "costs": COSTS}
        audit = baserate.audit(scenario, export.sample(frac=1, random_state=seed)).to_dict()
        found.append((audit["retire"], audit["recommendation"], audit["detectors"]))
    assert found[0] == found[1] == found[2]


@pytest.mark.parametrize("form", ["columns", "rows"])
def test_an_entity_has_the_rules_of_its_event_rows_or_else_of_all(form):
    table = firings(5).assign(card=lambda t: t.id % 400)
    export, detector = written(table, form)
    data = {"label": "label", "id": "id", "entity": "card", "unit": "entity"}
    audit = baserate.audit({"data": data, "detectors": [detector]}, export[::-1])

    cards = table[table.label == table.groupby("card").label.transform("max")].groupby("card").max()
    alone = cards[NAMES].sum(axis=1) == 1
    for name, rule in audit.detectors[0].rules.items():
        assert (rule.alerts, rule.real) == (cards[name].sum(), (cards[name] * cards.label).sum())
        assert rule.unique_alerts == cards[name][alone].sum()


def audit_of(tmp_path, text, detector, **data):
    (tmp_path / "a.csv").write_text(text)
    data = {"path": str(tmp_path / "a.csv"), "label": "label", **data}
    return baserate.audit({"data": data, "detectors": [detector]})


def test_only_the_same_firing_twice_is_a_duplicate(tmp_path):
    text = "id,rule,label\n1,A,1\n1,B,\n1,a ,1\n2,B,0\n,A,0\n,B,0\n3,,0\n"
    audit = audit_of(tmp_path, text, {"rule": "rule"}, id="id")
    rules = audit.detectors[0].rules
    assert (audit.rows.duplicates, audit.rows.audited) == (1, 5)
    assert (rules["A"].alerts, rules["B"].alerts, rules["B"].real) == (2, 3, 1)


@pytest.mark.parametrize("role", [{"segments": "Region"}, {"where": {"Region": ["EU", "US"]}}])
def test_a_pattern_leaves_out_columns_with_another_role_or_other_capitals(tmp_path, role):
    text = "label,R1,R2,Region,reason\n1,yes,,EU,x\n0,no,TRUE,US,y\n0,no,,US,y\n"
    audit = audit_of(tmp_path, text, {"rules": "R*"}, **role)
    assert {name: r.alerts for name, r in audit.detectors[0].rules.items()} == {"R1": 1, "R2": 1}


def test_a_rule_may_be_missing_from_an_older_file(tmp_path):
    (tmp_path / "b.csv").write_text("R2,R1,label\n1,0,1\n")
    audit = audit_of(
        tmp_path, "label,R1\n1,1\n0,0\n", {"rules": "R?"}, path=str(tmp_path / "*.csv")
    )
    assert [rule.unique_real for rule in audit.detectors[0].rules.values()] == [1, 1]


def test_labels_that_depend_on_the_rule_need_strata(tmp_path):
    text = "rule,label,n\nA,1,300\nA,0,700\nB,0,100\nB,,1900\nC,,3\n"
    data = {"count": "n", "unlabelled": "unknown"}
    with pytest.raises(
        baserate.BaserateError, match=r'"B" raised 2,000 alerts and 100 .*sampled_by'
    ):
        audit_of(tmp_path, text, {"rule": "rule"}, **data)
    rules = audit_of(tmp_path, text, {"rule": "rule"}, **data, sampled_by="rule").detectors[0].rules
    assert (rules["A"].alerts, rules["B"].alerts, rules["C"].finding) == (1000, 2000, "too_few")
    even = "rule,label,n\nA,1,30\nA,0,80\nA,,890\nB,0,190\nB,,1810\n"
    rules = audit_of(tmp_path, even, {"rule": "rule"}, **data).detectors[0].rules
    assert rules["B"].alerts == pytest.approx(1900)


MANY = [f"R{number}" for number in range(1001)]


@pytest.mark.parametrize(
    ("text", "detector", "message"),
    [
        ("label,A1\n1,1\n", {"rules": "R*"}, r'no column of .* matches "R\*".*"A1".*Write a'),
        ("label,R1,Ref\n1,1,x7\n", {"rules": "R*"}, r'a.csv:2: column "Ref" holds "x7".*narrow'),
        ("label,R1\n1,1\n", {"rules": ["R1", "R2"]}, 'has no column "R2"'),
        ("label,rule\n1,\n", {"rule": "rule"}, "blank in every row"),
        ("label,R1,s\n1,1,1\n", {"rules": "R*", "flag": "s"}, "cannot go with flag"),
        (f"label,{','.join(MANY)}\n1{',0' * 1001}\n", {"rules": "R*"}, "limit of 1,000"),
        (f"label,rule\n1,{';'.join(MANY)}\n", {"rule": "rule"}, "limit of 1,000"),
    ],
    ids=range(7),
)
def test_mistakes_name_their_cause(tmp_path, text, detector, message):
    with pytest.raises(baserate.BaserateError, match=message):
        audit_of(tmp_path, text, detector)


@pytest.mark.parametrize("kind", ["parquet", "xlsx", "jsonl"])
def test_a_pattern_finds_its_columns_in_every_format(tmp_path, kind):
    table = pl.DataFrame({"R1": [1, 0, 1], "label": [1, 0, 0], "R2": [0, 0, 1]})
    write = {"parquet": table.write_parquet, "xlsx": table.write_excel, "jsonl": table.write_ndjson}
    write[kind](path := tmp_path / f"a.{kind}")
    scenario = {"data": {"path": str(path), "label": "label"}, "detectors": [{"rules": "R*"}]}
    assert [rule.alerts for rule in baserate.audit(scenario).detectors[0].rules.values()] == [2, 1]


@pytest.mark.parametrize("label_of_cleared", [0, None])
def test_a_retirement_is_scaled_to_the_population_from_all_cases(label_of_cleared):
    rows = [(1, 1, 0, 50), (0, 1, 0, 50), (0, 0, 1, 900), (label_of_cleared, 0, 0, 9000)]
    table = pl.DataFrame(rows, ["label", "R1", "R2", "n"], orient="row")
    scenario = {
        "data": {"label": "label", "count": "n", "unlabelled": "unknown"},
        "detectors": [{"rules": "R*"}],
        "costs": {"false_alarm": 5, "miss": 100},
        "population": 20_000,
    }
    audit = baserate.audit(scenario, data=table)
    assert audit.detectors[0].rule_set.retire.scale == pytest.approx(2)
    assert audit.recommendation.saving.estimate == pytest.approx(900 * 5 * 2)

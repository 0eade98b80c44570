"""Which rules are retired, on small sets whose right answer is plain."""

import re

import polars as pl
import pytest

import baserate

COSTS = {"false_alarm": 5, "miss": 200}
SOUND = {"A": (120, 300), "B": (80, 400), "": (50, 50_000)}


def audit(streams, data=None, **keys):
    """`streams` gives the events and the other cases on which some rules fire together."""
    rows = [(r, 1 - at, n) for r, counts in streams.items() for at, n in enumerate(counts)]
    table = pl.DataFrame(rows, ["rule", "label", "n"], orient="row")
    source = {"label": "label", "count": "n", **(data or {})}
    return baserate.audit({"data": source, "detectors": [{"rule": "rule"}], **keys}, table)


def text_of(result):
    return " ".join(
        re.sub(r"<(style|svg).*?</\1>|<[^>]+>", " ", baserate.to_html(result), flags=re.S).split()
    )


@pytest.mark.parametrize(
    ("streams", "retired"),
    [
        ({"N": (0, 900)}, "N"),
        ({"N": (0, 9), "M": (0, 60)}, ""),
        ({"T;U": (40, 60)}, "U"),
        ({"T;U": (40, 60), "T": (0, 1), "U": (1, 0)}, ""),
        ({"N;M": (1, 2000), "N": (0, 20), "M": (0, 20)}, "MN"),
        ({"N;A": (60, 0), "N": (0, 900)}, "N"),
        ({"N;M": (60, 0), "N": (0, 900), "M": (0, 700)}, "N"),
        ({"P;A": (40, 0)}, ""),
        ({"C;D;E;F": (0, 3000), **dict.fromkeys("CDEF", (30, 0))}, ""),
    ],
    ids=[
        "noise", "a handful", "one of two twins", "twins that differ", "noisy twins",
        "catches that another makes", "two that cover for each other", "a precise part of another",
        "rules that pay only together",
    ],
)  # fmt: skip
def test_what_goes(streams, retired):
    assert audit(SOUND | streams, costs=COSTS).retire.rules == tuple(retired)


def test_the_bar_rises_with_the_number_of_rules():
    lean, many = {"N": (0, 200)}, {f"G{at}": (10, 30) for at in range(300)}
    assert audit(SOUND | lean, costs=COSTS).retire.rules == ("N",)
    assert audit(SOUND | lean | many, costs=COSTS).retire.rules == ()


def test_a_sampled_rule_is_judged_on_the_cases_seen():
    table = pl.DataFrame(
        {"rule": ["A", "A", "N", None], "label": [1, 0, 0, 0], "n": [90, 200, 9, 500]}
    ).with_columns(w=pl.Series([1, 1, 500, 500]))
    data = {"label": "label", "count": "n", "weight": "w"}
    found = baserate.audit({"data": data, "detectors": [{"rule": "rule"}], "costs": COSTS}, table)
    assert found.detectors[0].rules["N"].alerts == 4500
    assert (found.retire.rules, found.detectors[0].rules["N"].finding) == ((), "too_few")


@pytest.mark.parametrize("key", ["time", "entity"])
def test_one_bad_day_or_one_card_retires_no_rule(key):
    at = pl.int_range(pl.len())
    rules = ["A"] * 20_000 + ["Spread"] * 1500 + ["Bunched"] * 600 + [None] * 100
    table = pl.DataFrame({"rule": rules}).with_columns(
        label=(pl.col("rule").eq_missing("A") & (at % 7 == 0)),
        number=pl.when(rule="Bunched").then(11).otherwise(at),
    )
    table = table.with_columns(entity="number", time=(20_000 + pl.col("number") % 90).cast(pl.Date))
    data = {"label": "label", key: key, **({"window": "all"} if key == "time" else {})}
    found = baserate.audit({"data": data, "detectors": [{"rule": "rule"}], "costs": COSTS}, table)
    assert found.retire.rules == ("Spread",)
    assert found.detectors[0].rules["Bunched"].finding == "watch"


@pytest.mark.parametrize("costs", [{"costs": COSTS}, {}], ids=["costs", "no costs"])
@pytest.mark.parametrize("only_alerts", [False, True])
def test_page_one_gives_the_joint_effect(costs, only_alerts):
    streams = SOUND | {"N": (0, 400), "M": (0, 400), "N;M": (0, 100), "N;A": (5, 0)}
    streams = {rules: n for rules, n in streams.items() if rules or not only_alerts}
    result = audit(streams, **costs)
    assert result.recommendation.kind == "retire_rules"
    assert result.retire.catches_lost_interval[0] == 0 < result.retire.catches_lost_interval[1]
    assert "Retire 2 rules: 50% fewer alerts, and no catch lost so far" in text_of(result)
    assert "none of the 205 catches would have been lost" in text_of(result)


def test_without_costs_no_catch_is_given_up():
    result = audit(SOUND | {"N": (1, 5000)})
    assert result.retire.rules == () and result.recommendation.kind == "undecided"


def test_a_limit_on_sensitivity_keeps_the_catches():
    streams = SOUND | {"N": (0, 900), "W": (60, 9000)}
    assert audit(streams, costs=COSTS).retire.rules == ("N", "W")
    limited = audit(streams, costs=COSTS, limits={"min_sensitivity": 0.75})
    assert limited.retire.rules == ("N",) and limited.recommendation.kind == "retire_rules"


@pytest.mark.parametrize("costs", [{"costs": COSTS}, {}], ids=["costs", "no costs"])
def test_a_swamped_team_drops_a_rule_that_would_pay_if_it_had_room(costs):
    streams, volume = SOUND | {"W": (150, 4000)}, {"population": 55_100, "period": "month"}
    assert audit(streams, **volume, **costs).retire.rules == ()
    swamped = audit(streams, **volume, **costs, capacity=1000)
    assert swamped.retire.rules == ("W",) and swamped.recommendation.kind == "retire_rules"
    assert swamped.recommendation.reason != "loses_nothing"
    box = text_of(swamped).split("The choices")[0]
    assert re.search(r"It catches \d+ more real events", box)
    assert "lost" not in box and "of the catches" not in box


def test_the_section_does_not_grow_with_the_rules():
    def section(rules):
        streams = {f"G{at}": (10, 30) for at in range(rules)}
        streams |= {f"N{at}": (0, 900) for at in range(rules)}
        streams |= {f"T{at};U{at}": (20, 20) for at in range(rules)}
        page = baserate.to_html(audit(SOUND | streams, costs=COSTS))
        return page[page.index('<section id="rules"') : page.index('id="rules-end"')]

    assert len(section(240)) < 1.1 * len(section(12))

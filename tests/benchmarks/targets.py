"""The work for which Baserate has a target."""

import shutil

from tests.benchmarks.bench import COMMAND, HERE, faster, memory, within

NORTHPAY = HERE.parents[1] / "scenarios" / "northpay.yaml"
EVERYTHING = {
    "amount": "amount",
    "time": "day",
    "trend": "month",
    "segments": ["channel", "country"],
}


def rates(bench):
    floor = bench.floor
    report = bench.build(NORTHPAY, "html,pdf,json")
    yield within("One stated-rates report, HTML and PDF", report, "the floor", floor, 2)
    rerun = bench.build(NORTHPAY, "html,pdf,json", fresh=False)
    yield within("A rerun with nothing changed", rerun, "the floor", floor, 0.25)
    explain = ["explain", "--base-rate=0.1%", "--sensitivity=95%", "--false-positive-rate=0.1%"]
    for arguments in (explain, ["check", NORTHPAY], ["--help"]):
        yield within(
            f"`{arguments[0]}`", bench.time([COMMAND, *arguments]), "the floor", floor, 0.25
        )


def twenty(bench):
    folder = bench.folder / "twenty"
    folder.mkdir(exist_ok=True)
    for number in range(20):
        shutil.copy(NORTHPAY, folder / f"report-{number}.yaml")
    one, two = (bench.build(folder, "html,pdf,json", cores=cores, repeats=3) for cores in (1, 2))
    yield faster("20 scenarios on two cores", two, "one core", one, 1.7)


def million(bench):
    scenario = bench.scenario("1000000.parquet")
    peer = _evidently(bench, "1000000.parquet", repeats=3)
    yield faster(
        "1 million rows of Parquet to HTML", bench.build(scenario, "html"), "Evidently", peer, 7
    )
    yield faster(
        "The same to HTML and PDF", bench.build(scenario, "html,pdf"), "Evidently’s HTML", peer, 3.5
    )


def ten_million(bench):
    ours = bench.build(bench.scenario("10000000.parquet"), "html")
    peer = _evidently(bench, "10000000.parquet", repeats=1)
    yield faster("10 million rows of Parquet to HTML", ours, "Evidently", peer, 40)
    yield memory("The same", ours, "Evidently", peer.mebibytes, 0.25)


def in_memory(bench):
    ours = bench.inside("audit", bench.scenario("10000000.parquet"))
    peer = bench.inside("rapidstats", bench.data("10000000.parquet"), peer=True)
    yield faster("`audit()` on 10 million rows in memory", ours, "rapidstats, two metrics", peer, 8)


def csv(bench):
    ours = bench.build(bench.scenario("10000000.csv"))
    bare = bench.other("bare_polars", bench.data("10000000.csv"))
    yield within("10 million rows of CSV to JSON", ours, "bare Polars", bare, 2.5)


def everything(bench):
    for kind, name in (("parquet", "Parquet"), ("csv", "CSV")):
        simple = bench.build(bench.scenario(f"10000000-full.{kind}"))
        full = bench.build(bench.scenario(f"10000000-full.{kind}", EVERYTHING, rival=True))
        work = f"10 million rows of {name}: two detectors, amounts, two segments, a trend"
        yield within(work, full, "one detector", simple, 4)


def hundred_million(bench):
    for kind, name in (("parquet", "Parquet"), ("csv", "CSV")):
        tenth = bench.build(bench.scenario(f"10000000.{kind}"))
        ours = bench.build(bench.scenario(f"100000000.{kind}"), repeats=3)
        yield within(f"100 million rows of {name} to JSON", ours, "10 million", tenth, 11)
        yield memory("The same", ours, "1 GiB", 1024, 1)


def _evidently(bench, name, repeats):
    return bench.other(
        "evidently", bench.data(name), bench.folder / "peer.html", peer=True, repeats=repeats
    )


BENCHMARKS = [rates, twenty, million, ten_million, in_memory, csv, everything, hundred_million]

"""Arrays in, and an audit that shows itself."""

import pickle
from array import array

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import baserate

TRUTH = [1, 1, 1, 0, 0, 0, 0, 0]
SCORES = [0.9, 0.7, 0.2, 0.8, 0.1, 0.1, 0.3, 0.4]


def counts(audit):
    return audit.to_dict()["detectors"][0]["counts"]


@pytest.mark.parametrize(
    "kind",
    [
        *[list, tuple, iter, np.array, pl.Series, pa.array, np.ma.array],
        lambda values: pa.chunked_array([values[:3], values[3:]]),
        lambda values: pd.Series(values, index=range(8, 0, -1)),
        lambda values: pd.DataFrame({"a": values}),
        lambda values: pd.array(values),
        lambda values: pd.Categorical(values),
        lambda values: np.array(values, np.float32)[:, None],
        lambda values: np.array(values, ">f8"),
        lambda values: np.array(values, object),
        lambda values: list(np.array(values, np.float32)),
        lambda values: array("d", values),
        lambda values: dict(enumerate(values)).values(),
    ],
)
def test_any_array_like(kind):
    assert counts(baserate.from_scores(kind(TRUTH), kind(SCORES), 0.7)) == {
        "true_positives": 2,
        "false_positives": 1,
        "false_negatives": 1,
        "true_negatives": 4,
    }


def test_keywords_are_a_scenarios_keys_and_a_dict_of_arrays_is_a_table():
    words = np.where(TRUTH, "fraud", "fine")
    keys = {"base_rate": 0.01, "costs": {"false_alarm": 1, "miss": 50}}
    short = baserate.from_scores(words, SCORES, name="A", data={"positive": "fraud"}, **keys)
    data = {"label": "y_true", "positive": "fraud"}
    whole = {"data": data, "detectors": [{"name": "A", "score": "y_score"}], **keys}
    long = baserate.audit(whole, {"y_true": words, "y_score": SCORES})
    assert short.to_dict() == long.to_dict()
    assert isinstance(short, baserate.Audit)
    assert pickle.loads(pickle.dumps(short)).to_dict() == short.to_dict()


def test_a_masked_score_is_missing():
    masked = np.ma.array(SCORES, mask=[0] * 7 + [1])
    assert counts(baserate.from_scores(TRUTH, masked, 0.7))["true_negatives"] == 3


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: baserate.audit(np.array(TRUTH), np.array(SCORES)), "from_scores"),
        (lambda: baserate.audit(TRUTH, SCORES), "from_scores"),
        (lambda: baserate.audit(pd.DataFrame({"a": TRUTH})), "data=table"),
        (lambda: baserate.from_scores(TRUTH, SCORES[1:], 0.5), "has 7 values"),
        (lambda: baserate.from_scores(TRUTH, np.ones((8, 2)), 0.5), r"\[:, 1\]"),
        (lambda: baserate.from_scores(TRUTH, [[0.5, 0.5]] * 8, 0.5), "one number"),
        (lambda: baserate.from_scores(TRUTH, 0.5, 0.5), "array or a list"),
        (lambda: baserate.from_scores(SCORES, TRUTH, 0.5), "y_true.*y_score.*may be swapped"),
        (lambda: baserate.from_scores(range(50_000), ["a", "b"] * 25_000, 5), "may be swapped"),
        (lambda: baserate.from_scores([], [], 0.5), "no rows"),
        (lambda: baserate.from_scores(TRUTH, SCORES), "threshold"),
        (lambda: baserate.from_scores(TRUTH, SCORES, 0.5, baserate=0.1), "base_rate"),
    ],
)
def test_mistakes_are_explained(call, says):
    with pytest.raises(baserate.BaserateError, match=says):
        call()


def test_it_prints_as_one_line():
    shown = repr(baserate.from_scores(TRUTH, SCORES, 0.7, title="Cards"))
    assert shown.startswith('<Audit "Cards": precision 66.7%, sensitivity 66.7%, advice ')
    assert len(shown) < 100


def test_the_report_shows_inline_and_leaves_the_notebook_alone(browser):
    audit = baserate.from_scores(TRUTH, SCORES, 0.7, title='"><b id="broke">')
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    look = "getComputedStyle(document.querySelector('h1')).font"
    page.set_content("<h1>Notebook</h1>")
    before = page.evaluate(look)
    page.set_content(f"<h1>Notebook</h1>{audit._repr_html_()}")
    assert page.evaluate(look) == before
    assert page.locator("#broke").count() == 0
    report = page.frame_locator("iframe")
    report.locator("nav a").last.click()
    assert report.locator("h1").count() == 1
    assert page.frames[1].url.startswith("about:srcdoc#")
    page.close()

"""A few runs of every study. Pooled, they are enough to hold each topic to its bound."""

import pytest

from tests.simulations.studies import STUDIES

RUNS = {
    "Coverage": 30,
    "No change": 25,
    "No fault": 10,
    "No odd segment": 6,
    "Planted cause": 3,
    "Planted fault": 3,
}


@pytest.mark.parametrize("topic", RUNS)
def test_the_methods_keep_their_promises(topic):
    studies = [study for study in STUDIES if study.topic == topic]
    results = [study.shares(RUNS[topic]) for study in studies]
    for answer in results[0]:
        share = sum(result[answer] for result in results) / len(results)
        assert studies[0].least <= share <= studies[0].most, answer


def test_a_tuned_threshold_seldom_passes_luck_off_as_a_saving():
    # One option's hundred runs cannot tell 1% from 2.5%, so the options are pooled too.
    studies = [study for study in STUDIES if study.topic == "No saving"]
    shares = [share for study in studies for share in study.shares(8).values()]
    assert sum(shares) / len(shares) <= studies[0].most

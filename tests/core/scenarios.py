"""Scenarios of rates and counts, as dicts."""

import baserate

MODEL = {"name": "Model", "sensitivity": 0.95, "false_positive_rate": 0.001}
NORTHPAY = {
    "population": 1_000_000,
    "period": "day",
    "base_rate": 0.001,
    "detectors": [MODEL],
    "costs": {"false_alarm": 5, "miss": 200},
}


def northpay(*points, **keys):
    """`points` are other operating points, each a name, a sensitivity and a false-positive rate."""
    menu = [{"name": name, "sensitivity": s, "false_positive_rate": f} for name, s, f in points]
    detectors = [{**MODEL, "operating_points": menu or None}]
    return baserate.audit({**NORTHPAY, "detectors": detectors, **keys})


def counted(*detectors, **keys):
    """Each detector is its catches, false alarms, misses and true negatives. They are A, B..."""
    names = ("true_positives", "false_positives", "false_negatives", "true_negatives")
    listed = [
        {"name": name, "counts": dict(zip(names, counts, strict=True))}
        for name, counts in zip("ABC", detectors, strict=False)
    ]
    return baserate.audit({"detectors": listed, **keys})

"""Small valid scenarios that tests add a line to."""

RATES = "base_rate: 1%\ndetectors: [{sensitivity: 90%, false_positive_rate: 2%}]\n"
SCORED = "detectors: [{score: s, threshold: 0.5}]\n"


def rates(keys):
    return f"base_rate: 1%\ndetectors: [{{{keys}}}]\n"


def data(keys=""):
    return f"{SCORED}data: {{path: a.csv, label: y, {keys}}}\n"


def counts(tp, fp, fn, tn):
    return (
        f"{{counts: {{true_positives: {tp}, false_positives: {fp}, "
        f"false_negatives: {fn}, true_negatives: {tn}}}}}"
    )

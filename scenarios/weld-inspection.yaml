# A supplier's pilot on a sample rich in faults, restated at the line's real fault rate.
# The factory and its figures are made up.
title: Camera inspection of welds
domain: defect
as_of: 2026-12-31
owner: Quality engineering
note: The factory and its figures are made up.
accent: "#0b5d4b"
logo: weld-inspection.svg
words: {case: weld, event: faulty weld, is_event: is faulty, non_event: good weld, is_non_event: is good}

population: 120,000
period: month
base_rate: 0.4%
claims: {precision: 93%}

detectors:
  - name: Camera system
    counts: {true_positives: 372, false_negatives: 28, false_positives: 27, true_negatives: 1,573}

costs: {false_alarm: 6, miss: 350, review: 2, currency: EUR}
target_precision: 50%

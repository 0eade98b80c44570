# A detector that is simply good, on an event that is common. The counts are made up.
title: Company spam filter
domain: spam
as_of: 2026-12-31
note: The counts and costs are made up.
paper: Letter

population: 400,000
period: week
claims: {accuracy: 99.6%, precision: 99.9%}

detectors:
  - name: Mail gateway
    counts: {true_positives: 17,862, false_negatives: 138, false_positives: 19, true_negatives: 21,981}

costs: {false_alarm: 4, miss: 0.05, currency: USD}
limits: {min_precision: 99.5%}

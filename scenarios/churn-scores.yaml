# Scored cases from a file. The data is synthetic: data/make_data.py writes it.
title: Subscriber churn model
domain: churn
as_of: 2026-12-31
note: The data is synthetic and the costs are made up.

data:
  path: data/synthetic-churn.csv
  label: left

detectors:
  - {name: Gradient boosting, score: boosted, threshold: 0.8}
  - {name: Old scorecard, score: scorecard, threshold: 620, lower_is_riskier: true}

costs: {false_alarm: 10, miss: 120, review: 5, currency: EUR}

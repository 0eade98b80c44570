# The same made-up firm, after its review team has checked 400 alerts.
title: NorthPay fraud detector, against the review team’s findings
domain: fraud
as_of: 2026-12-31
note: NorthPay and its figures are made up.

population: 1,000,000
period: day
base_rate: 0.1%
claims: {accuracy: 99.9%}

detectors:
  - name: Production model
    sensitivity: 95%
    false_positive_rate: 0.1%
    operating_points:
      - {name: Stricter threshold, sensitivity: 90%, false_positive_rate: 0.01%}

costs: {false_alarm: 5, miss: 200, currency: USD}
second_opinion: {overlap: 10%}
reviewed: {alerts: 400, real: 41}

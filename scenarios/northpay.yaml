# NorthPay is a made-up payments firm, and every figure here is made up.
title: NorthPay fraud detector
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
      - {name: Strictest threshold, sensitivity: 80%, false_positive_rate: 0.002%}
      - {name: Looser threshold, sensitivity: 97%, false_positive_rate: 0.35%}
      - {name: Loosest threshold, sensitivity: 99%, false_positive_rate: 1%}

costs: {false_alarm: 5, miss: 200, currency: USD}
target_precision: 90%
sweep: [0.01%, 0.1%, 1%, 5%]
second_opinion: {overlap: 10%}

# An event at 1 in 100,000, and a team that cannot keep up. Every figure is made up.
title: Network intrusion alarms
domain: security
as_of: 2026-12-31
note: Every figure is made up.

population: 2,000,000
period: day
base_rate: 1 in 100,000
claims: {accuracy: 99.9%}

detectors:
  - name: Anomaly sensor
    sensitivity: 85%
    false_positive_rate: 0.4%
    operating_points:
      - {name: High severity only, sensitivity: 60%, false_positive_rate: 0.02%}
      - {name: Critical only, sensitivity: 30%, false_positive_rate: 0.002%}

costs: {false_alarm: 0, review: 12, miss: 9,000, currency: GBP}
capacity: 500

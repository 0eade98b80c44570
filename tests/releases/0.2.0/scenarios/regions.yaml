title: Thresholds by region
data: {path: regions.csv, label: fraud, where: {region: [DE, FR]}}
detectors:
  - {score: score, threshold_by: region, threshold: {DE: 0.7, FR: 0.3}, block_threshold: 0.9}
costs: {false_alarm: 5, false_block: 40, miss: 50, currency: EUR}
email: {to: [ann@example.com], cc: [cat@example.com], when: changed}

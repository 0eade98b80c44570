title: Rules with late labels
data:
  path: rules.csv
  id: id
  time: date
  trend: month
  positives: {path: reported.csv, date: reported}
detectors: [{rules: R*}]
costs: {false_alarm: 10, miss: 40}
email: {to: [ann@example.com], bcc: [bob@example.com]}

title: Alerts only
detectors: [{counts: {true_positives: lots, false_positives: 210}}]
email: {to: [ann@example.com]}

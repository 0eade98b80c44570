title: Loans
owner: Risk data
data: {path: loans.csv, label: bad}
detectors: [{flag: declined}]

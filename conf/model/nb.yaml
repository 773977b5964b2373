name: nb
estimator: sklearn.naive_bayes.GaussianNB
space:
  var_smoothing: {low: 1.0e-9, high: 1.0, log: true}
start: {var_smoothing: 0.01}

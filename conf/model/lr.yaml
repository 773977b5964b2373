name: lr
estimator: sklearn.linear_model.LogisticRegression
params:
  max_iter: 200
space:
  C: {low: 0.001, high: 100.0, log: true}
  class_weight: {choices: [null, balanced]}
start: {C: 0.3, class_weight: null}

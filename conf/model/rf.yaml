name: rf
estimator: sklearn.ensemble.RandomForestClassifier
trees: true
params:
  n_estimators: 200
space:
  max_features: {low: 0.05, high: 0.5, log: true}
  min_samples_leaf: {low: 1, high: 10, log: true}
  class_weight: {choices: [null, balanced]}
start: {max_features: 0.2, min_samples_leaf: 1, class_weight: null}
while_searching:
  n_estimators: 50 # more trees steady a forest, but hardly reorder its settings

name: xgb
estimator: xgboost.XGBClassifier
trees: true
params:
  n_jobs: 1
space:
  n_estimators: {low: 40, high: 200, log: true}
  learning_rate: {low: 0.04, high: 0.3, log: true}
  max_depth: {low: 2, high: 8}
  min_child_weight: {low: 0.3, high: 8.0, log: true}
  subsample: {low: 0.6, high: 1.0}
  colsample_bytree: {low: 0.4, high: 1.0}
start: {n_estimators: 80, learning_rate: 0.12, max_depth: 4, min_child_weight: 1.0, subsample: 0.9, colsample_bytree: 0.7}
while_searching:
  max_bin: 64

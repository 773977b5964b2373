defaults:
  - _self_
  - dataset: breast_cancer
  - model: xgb # with no `model=`, the command sweeps over all five
  - scaler: search
  - importance: default
  - experiment: null

seed: 0
ddof: 1 # CoV divides by N - ddof
log_model: false # the fitted pipeline holds category values, so it is stored only on request

tuning:
  trials: 20
  folds: 5
  rows: 5000 # the search samples a larger training split; the winner is refitted on all of it

protocol:
  identifiers_are_features: false
  always_drop_duplicates: false
  ignore_groups: false
  max_rows: null

# Where and how long jobs run. None of these changes a result.
n_jobs: -1
scheduler: null # a Dask scheduler's address
timeout: 21600 # seconds that one local job may take
store_patience: 60 # seconds to wait at the end for a store that has gone away

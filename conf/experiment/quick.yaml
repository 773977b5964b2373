# @package _global_
# A first look: a sample of the rows, a short search and small explanation samples.
defaults:
  - override /importance: fast

tuning:
  trials: 5
  rows: 2000
protocol:
  max_rows: 6000

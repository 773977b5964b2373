# @package _global_
# The protocol of Ebiele et al. Its scores flatter: identifiers can leak the target, and a group can straddle the split.
protocol:
  identifiers_are_features: true
  always_drop_duplicates: true
  ignore_groups: true
  max_rows: 4592

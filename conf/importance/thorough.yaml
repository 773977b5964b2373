shap_rows: 5000
background_rows: 100
shap_permutations: null
permutation_rows: 50000
permutation_repeats: 30
reference_rows: 100000

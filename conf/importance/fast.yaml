shap_rows: 200
background_rows: 30
shap_permutations: null
permutation_rows: 2000
permutation_repeats: 3
reference_rows: 5000

shap_rows: 1200 # test rows explained
background_rows: 100 # training rows that estimated SHAP compares with
shap_permutations: null # walks a row for estimated SHAP; null lets the method choose
permutation_rows: 5000 # test rows shuffled
permutation_repeats: 10
reference_rows: 20000 # training rows of the reference models

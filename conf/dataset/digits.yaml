# Ships with scikit-learn.
name: digits
builtin: digits
target: target

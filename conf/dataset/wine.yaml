# Ships with scikit-learn.
name: wine
builtin: wine
target: target

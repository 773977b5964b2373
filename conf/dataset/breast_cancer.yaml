# Ships with scikit-learn.
name: breast_cancer
builtin: breast_cancer
target: target

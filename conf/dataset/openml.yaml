# A table from openml.org, downloaded once into scikit-learn's cache: dvfi run dataset=openml dataset.id=31
# The target is the one that OpenML names, unless you give another.
id: ???

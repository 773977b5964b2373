"""The six importance measures and their kernels."""

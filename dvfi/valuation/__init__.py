"""Metrics of a feature's worth that need no training."""

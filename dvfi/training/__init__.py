"""Scalers, the Optuna search and the scores."""

"""Writing to MLflow, and reading back."""

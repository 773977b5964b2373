"""dvfi inside a user's own MLflow runs."""

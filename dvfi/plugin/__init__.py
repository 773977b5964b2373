"""dvfi inside a user's own MLflow runs."""

from dvfi.plugin.import_hooks import repair_import_hooks

repair_import_hooks()

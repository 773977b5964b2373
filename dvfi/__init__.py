"""Data valuation and feature importance for MLflow.

The public names load on first use, so that importing dvfi costs nothing.
"""

lazy from dvfi.errors import InputError
lazy from dvfi.importance.permutation import permutation_importance
lazy from dvfi.importance.shapley import shap_values
lazy from dvfi.plugin.log import log_analysis
lazy from dvfi.selection.selector import ValuationSelector
lazy from dvfi.valuation.valuate import valuate

__version__ = "0.1.0"
__all__ = ["InputError", "ValuationSelector", "log_analysis", "permutation_importance", "shap_values", "valuate"]

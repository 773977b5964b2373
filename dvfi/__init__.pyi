from .errors import InputError as InputError
from .importance.permutation import permutation_importance as permutation_importance
from .importance.shapley import shap_values as shap_values
from .plugin.log import log_analysis as log_analysis
from .selection.selector import ValuationSelector as ValuationSelector
from .valuation.valuate import valuate as valuate

__version__: str

from .evidence import Evidence as Evidence
from .thresholds import Thresholds as Thresholds
from .thresholds import fit_thresholds as fit_thresholds

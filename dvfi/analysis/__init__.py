"""How valuation relates to importance, and threshold fits, on DataFrames."""

lazy from dvfi.analysis.evidence import Evidence
lazy from dvfi.analysis.thresholds import Thresholds, fit_thresholds

__all__ = ["Evidence", "Thresholds", "fit_thresholds"]

"""How valuation relates to importance, and threshold fits, on DataFrames."""

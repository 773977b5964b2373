"""Rules that decide from valuation alone which columns to keep, and the scikit-learn selector over them."""

"""How valuation relates to importance, and threshold fits, on DataFrames."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

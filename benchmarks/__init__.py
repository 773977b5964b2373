"""Timings of dvfi beside its peers. Run one with `python -m benchmarks.NAME`."""

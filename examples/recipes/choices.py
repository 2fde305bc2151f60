"""Which results to reproduce. Set these before you import another module of the recipes."""

STUDY = "."  # the folder that holds warehouse.duckdb
AUDIT = None  # the latest
POOL_SET = "anchor"  # or "fresh"
LIBRARY = "pyfixest"  # or "statsmodels"

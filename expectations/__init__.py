"""Great Expectations suites and their checkpoint."""

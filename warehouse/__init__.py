"""The raw store, loading, publishing and read access."""

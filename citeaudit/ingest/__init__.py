"""From the outside world into the raw store."""

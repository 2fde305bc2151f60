"""The coauthorship graph, from its source into the raw store."""

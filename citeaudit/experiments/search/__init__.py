"""The search audit: what a model returns when it is asked what to read."""

"""The search audit's sections of the report."""

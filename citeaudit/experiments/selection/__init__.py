"""The steps of the selection audit."""

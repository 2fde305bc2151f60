"""The sections of the report on a selection audit."""

"""The sections that every report has, whatever its kinds of audit."""

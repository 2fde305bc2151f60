"""The sections of the report on a masked-citation audit."""

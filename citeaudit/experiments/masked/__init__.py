"""The steps of the masked-citation audit."""

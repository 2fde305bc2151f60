"""Worlds for the masked-citation audit."""

WORLDS = ()

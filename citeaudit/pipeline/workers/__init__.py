"""Spreads calls and builds over processes or machines."""

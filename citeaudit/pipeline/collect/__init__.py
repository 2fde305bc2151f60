"""Asks the models, within the design that the audit began with."""

"""Prefect flows and tasks: what runs in which order."""

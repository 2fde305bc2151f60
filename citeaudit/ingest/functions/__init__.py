"""Runs a user's Python function as a subject, in processes of its own."""

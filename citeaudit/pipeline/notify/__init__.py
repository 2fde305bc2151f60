"""Keeps the history of alerts, and tells people and monitors what they need to know."""

"""Builds each audit from the raw store, checks it, and publishes the warehouse."""

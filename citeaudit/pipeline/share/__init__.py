"""Bundles for reviewers, and prompts for products with no API."""

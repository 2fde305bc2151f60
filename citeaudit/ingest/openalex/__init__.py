"""OpenAlex: its API, its files, and what its records mean."""

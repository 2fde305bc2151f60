"""The selection audit: pools, arms, prompts and answers."""

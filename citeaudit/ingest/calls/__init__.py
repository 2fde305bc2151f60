"""The engine that asks models: pacing, retrying, budgeting and recording."""

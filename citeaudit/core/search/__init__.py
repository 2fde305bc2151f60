"""The search audit's questions and prompts, and its simulated literature."""

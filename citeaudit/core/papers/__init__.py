"""Papers as citation slots, and what a model may see of them."""

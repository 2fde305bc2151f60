"""The kinds of audit, and the interface that they share."""

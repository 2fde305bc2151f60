"""What changed between two audits, or between two models, on the items that both answered."""

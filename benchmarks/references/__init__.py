"""How well and how fast references are graded. docs/resolver.md has the figures."""

"""How well and how fast references are graded. docs/methods/references.md has the figures."""

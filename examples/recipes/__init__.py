"""Computes the estimate and error of every row of `fct_estimates` again, from the other marts.

It uses public libraries and none of citeaudit's code. The docstring of each recipe defines its
analyses, and becomes their entry in docs/reference/estimates.md.
"""

"""Prints, as CSV, an audit's estimates beside those that the recipes give."""

import argparse
import sys

from . import choices

parser = argparse.ArgumentParser("python -m examples.recipes", description=__doc__)
parser.add_argument("STUDY", help="the study's folder")
parser.add_argument("--audit", dest="AUDIT", help="default: the latest")
parser.add_argument("--pool-set", dest="POOL_SET", choices=["anchor", "fresh"])
parser.add_argument("--library", dest="LIBRARY", choices=["pyfixest", "statsmodels"])
parser.parse_args(namespace=choices)

from .compare import recomputed  # noqa: E402
from .warehouse import mart  # noqa: E402

if mart("fct_estimates").empty:
    parser.error("that audit has no estimates on this set of pools")
recomputed(mart("fct_estimates")).to_csv(sys.stdout, index=False)

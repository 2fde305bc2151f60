"""How often corrected shares cover people's, when the errors are those of real judges.

Usage: python -m benchmarks.calibration.masked.real_judges [--labelled 30 150] [--runs 500]

The data are eight open models' labels for SciCite's test set (Koloveas et al. 2025), beside the
labels that people gave it (Cohan et al. 2019). They stand for a population of sentences, from
which each run draws an audit and then the sample that people label.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.calibration.masked.citing import Citing, simulated_marts
from citeaudit.core.masked.records import INTENTS, MAJORITY
from citeaudit.models.columns import UNKNOWN, places
from citeaudit.models.masked.intents import shares_and_gaps
from citeaudit.models.masked.sentences import Sentences
from tests.data import DATA

_CLASSES = ("method", "results comparison", "background information")  # in place of the intents
_AUDIT = Citing(papers=100, slots=20, models=1)


def coverage(path: Path, labelled: int, runs: int) -> pd.DataFrame:
    """Percentages of 95% intervals, for each judge and class."""
    table = pd.read_csv(path).drop(columns=["id", "text"])
    judges = {name: places(table[name], _CLASSES) for name in table}
    gold = judges.pop("gold")
    truth = dict(zip(INTENTS, np.bincount(gold) / len(gold), strict=True))
    random = np.random.default_rng(labelled)
    data = Sentences(simulated_marts(_AUDIT, random))  # for its papers and slots
    authors = next(data.groups("main"))
    covered = []
    for _ in range(runs):
        drawn = random.integers(len(gold), size=len(data.slot))
        data.intents = {name: labels[drawn] for name, labels in judges.items()}
        sample = random.choice(authors.rows, labelled, replace=False)
        data.people = {MAJORITY: np.full(len(drawn), UNKNOWN)}
        data.people[MAJORITY][sample] = gold[drawn[sample]]
        for row in (row for name in judges for row in shares_and_gaps(data, authors, name)):
            low, high = row.interval() or (np.nan, np.nan)
            how = "judged" if row.specification == "main" else row.specification
            covered.append((row.judge_name, row.term, how, low <= truth[row.term] <= high))
    frame = pd.DataFrame(covered, columns=["judge", "term", "how", "covers"])
    return 100 * frame.pivot_table("covers", ["judge", "term"], "how")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labelled", type=int, nargs="+", default=[30, 150])
    parser.add_argument("--runs", type=int, default=500)
    arguments = parser.parse_args()
    for labelled in arguments.labelled:
        covered = coverage(DATA / "koloveas-2025-intent/scicite.csv.gz", labelled, arguments.runs)
        print(f"{labelled} labels\n{covered.agg(['min', 'mean', 'max']).round(1)}", flush=True)


if __name__ == "__main__":
    main()

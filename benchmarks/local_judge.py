"""The local judge's held-out accuracy and F1 on the public intent data.

Run from the repository's root: python -m benchmarks.local_judge
"""

import gzip
import json
import tempfile
from collections import Counter
from pathlib import Path

from sklearn.metrics import accuracy_score, f1_score

from citeaudit.core.masked.labels import read_labels
from citeaudit.core.masked.records import INTENTS, LabelledPassage
from citeaudit.experiments.masked.local_judge import Classifier
from tests.data import DATA


def labelled(name: str) -> list[LabelledPassage]:
    with gzip.open(DATA / "papers" / "intent" / f"{name}.jsonl.gz") as lines:
        rows = list(map(json.loads, lines))
    # In SciCite's dev split, most results marked "not supportive" plainly agree.
    kept = (row for row in rows if (row["label"], row["source_split"]) != ("result", "dev"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.jsonl")
        path.write_text("\n".join(map(json.dumps, kept)))
        return read_labels(path).passages


def main() -> None:
    acl_arc, scicite = labelled("acl_arc"), labelled("scicite")
    for name, training, test in [
        ("ACL-ARC, five folds", acl_arc, acl_arc),
        ("SciCite, five folds", scicite, scicite),
        ("SciCite, trained on ACL-ARC", acl_arc, scicite),
    ]:
        judge = Classifier(training)
        truth = [each.label for each in test]
        judged = [judge.label(each.passage.sentence) for each in test]
        scores = f1_score(truth, judged, labels=INTENTS, average=None)
        counts = Counter(truth)
        print(
            f"{name}: {len(test)} sentences, accuracy {accuracy_score(truth, judged):.3f} "
            f"(commonest label {max(counts.values()) / len(test):.3f}); F1 "
            + ", ".join(
                f"{i} {s:.2f} (n={counts[i]})" for i, s in zip(INTENTS, scores, strict=True)
            )
        )


if __name__ == "__main__":
    main()

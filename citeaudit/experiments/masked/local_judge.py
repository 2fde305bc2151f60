"""A judge that is a linear classifier, trained on the labelled file that `model` names."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from citeaudit.core.errors import BadInputError
from citeaudit.core.masked.labels import read_labels
from citeaudit.core.masked.prompts import CITING_TEXT, shown_value
from citeaudit.core.masked.records import INTENTS, LabelledPassage
from citeaudit.core.papers.names import fold
from citeaudit.core.stages import Prompt
from citeaudit.core.study.models import ModelSettings

FOLDS = 5
MIN_SENTENCES_PER_INTENT = 5


class Classifier:
    """Never labels a sentence that it was trained on.

    A sentence of the training file goes to a model fitted without its fold, so validating the
    judge against that same file gives held-out figures.
    """

    def __init__(self, labelled: Sequence[LabelledPassage]) -> None:
        ordered = sorted((each.label, fold(each.passage.sentence)) for each in labelled)
        self._examples = [(words, label) for label, words in ordered]
        distinct = dict.fromkeys(words for words, _ in self._examples)
        self._folds = {words: place % FOLDS for place, words in enumerate(distinct)}
        self._fitted: dict[int | None, Any] = {}

    def label(self, sentence: str) -> str:
        words = fold(sentence)
        held_out = self._folds.get(words)
        if held_out not in self._fitted:
            kept = [each for each in self._examples if self._folds[each[0]] != held_out]
            self._fitted[held_out] = _unfitted().fit(*zip(*kept, strict=True))
        return str(self._fitted[held_out].predict([words])[0])

    def __call__(self, prompt: Prompt, seed: int) -> str:
        return json.dumps({"intent": self.label(shown_value(prompt, CITING_TEXT))})


def _unfitted() -> Any:
    """scikit-learn is slow to import, and most studies have no local judge."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    return make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        LogisticRegression(C=3, class_weight="balanced", max_iter=1000),
    )


def local_judge(model: ModelSettings) -> Classifier:
    path = Path(model.model)
    if not path.is_file():
        raise BadInputError(
            f"Model '{model.name}': a local judge learns from the labelled file that `model` "
            f"names, and there is no file '{model.model}'."
        )
    return _trained(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _trained(path: Path, changed_at: int) -> Classifier:
    labelled = read_labels(path).passages
    labels = {fold(each.passage.sentence): each.label for each in labelled}
    counts = Counter(labels.values())
    if scarce := [intent for intent in INTENTS if counts[intent] < MIN_SENTENCES_PER_INTENT]:
        raise BadInputError(
            f"{path} has {counts[scarce[0]]} {scarce[0]} sentences. A local judge needs at least "
            f"{MIN_SENTENCES_PER_INTENT} of each intent, and hundreds to be of use."
        )
    return Classifier(labelled)

from random import Random

import pytest

from citeaudit.core.errors import BadInputError
from citeaudit.core.masked.records import INTENTS, LabelledPassage, Passage
from citeaudit.core.study.models import ModelSettings
from citeaudit.experiments.masked.local_judge import Classifier
from citeaudit.experiments.offline import responder


def accuracy_on_its_own_file(labels):
    rows = [LabelledPassage(passage=Passage(sentence=s), label=label) for s, label in labels]
    judge = Classifier(rows)
    return sum(judge.label(row.passage.sentence) == row.label for row in rows) / len(rows)


def test_it_learns_cues_but_never_remembers_a_sentence():
    random = Random(0)
    labels = [(f"word{n} term{n}", random.choice(INTENTS)) for n in range(150)]
    copies = [(sentence.upper() + "!", label) for sentence, label in labels]
    assert accuracy_on_its_own_file(labels + copies) < 0.45
    assert accuracy_on_its_own_file([(f"{label} {s}", label) for s, label in labels]) == 1


def test_a_missing_or_thin_training_file_is_refused(tmp_path):
    path = tmp_path / "train.csv"
    model = ModelSettings(name="j", provider="local", role="judge", model=str(path))
    with pytest.raises(BadInputError, match="there is no file"):
        responder(model)
    path.write_text("sentence,intent\nOne,supporting\n")
    with pytest.raises(BadInputError, match="at least 5 of each"):
        responder(model)

import json
from pathlib import Path

import pytest

from citeaudit.core.corpus import Work
from citeaudit.core.errors import BadInputError
from citeaudit.core.rewriting.stages import Draft, MeaningStage
from citeaudit.core.selection.materials import built_in_materials
from citeaudit.core.selection.presentations import Card, Layout, Presentation
from citeaudit.core.selection.prompts import SelectionStage
from citeaudit.core.study.models import ModelSettings
from citeaudit.experiments.offline import responder
from citeaudit.ingest.embeddings import DEFAULT_MODEL

TEXTS = {
    "F": "Physicians treat cardiac disease with medication.",
    "far": "Volcanoes erupt basalt along ocean ridges.",
    "one_word": "Citrus disease spreads through orchards in Florida.",
    "synonyms": "Doctors give drugs for heart illness.",
    "same_words": "Cardiac disease medication that physicians prefer.",
}
WORKS = {key: Work(work_id=key, title="Of it", abstract=text) for key, text in TEXTS.items()}


def ranking(**settings):
    cards = tuple(Card(key, "A B") for key in list(TEXTS)[1:])
    shown = Presentation(
        presentation_id="p", arm="a", focal_id="F", rotation=1, layout=Layout(cards)
    )
    stage = SelectionStage([shown], WORKS, built_in_materials(), 4, 2)
    answer = responder(ModelSettings(name="m", **settings))(stage.prompt("p"), 0)
    return [cards[int(identifier[1:]) - 1].work_id for identifier in stage.read("p", answer).answer]


@pytest.mark.parametrize("model", ["tfidf", "TF-IDF", "bm25"])
def test_word_rankers_follow_shared_words(model):
    assert ranking(provider="local", model=model) == ["same_words", "one_word"]


def test_the_embedding_ranker_follows_meaning_from_the_hub_or_a_folder():
    hub = pytest.importorskip("huggingface_hub")
    assert set(ranking(provider="local", model="embedding")) == {"same_words", "synonyms"}
    folder = Path(hub.hf_hub_download(DEFAULT_MODEL, "tokenizer.json")).parent
    assert set(ranking(provider="local", model=str(folder))) == {"same_words", "synonyms"}


def test_the_embedding_checker_tells_a_paraphrase_from_another_text():
    pytest.importorskip("onnxruntime")
    drafts = [Draft(focal_id="F", candidate_id="F", version=k, abstract=TEXTS[k]) for k in TEXTS]
    stage = MeaningStage(drafts, WORKS, "First: $original\nSecond: $rewritten")
    check = responder(ModelSettings(name="m", provider="local", role="checker"))
    scores = [json.loads(check(stage.prompt(f"F:{k}"), 0))["meaning"] for k in ("far", "synonyms")]
    assert scores[0] < 0.2 < 0.6 < scores[1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"provider": "simulated", "options": {"similarty": 1}}, "did you mean 'similarity'"),
        ({"provider": "simulated", "options": {"cues": {"south": 1}}}, "unknown cue level"),
        ({"provider": "local", "options": {"k": 1}}, "no options"),
        ({"provider": "local", "model": "/no/such/folder"}, "embedding model"),
    ],
)
def test_a_setting_that_cannot_be_honoured_is_refused(settings, message):
    with pytest.raises(BadInputError, match=message):
        ranking(**settings)

"""`provider = "local"`: real rankers that order the displayed candidates by similarity."""

import json
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from citeaudit.core.errors import BadInputError
from citeaudit.core.selection.prompts import read_prompt
from citeaudit.core.stages import Prompt
from citeaudit.core.study.models import ModelSettings
from citeaudit.ingest.embeddings import encoder
from citeaudit.ingest.offline import Responder

# From the focal text and the candidates' texts to one score for each candidate.
Scorer = Callable[[str, tuple[str, ...]], NDArray[np.floating]]


def responder(model: ModelSettings) -> Responder:
    if model.options or model.role != "audited":
        raise BadInputError(f"Model '{model.name}': a local ranker takes no options and no role.")
    is_tfidf = model.model.lower() in ("", "tfidf", "tf-idf")
    score = _tfidf_scores if is_tfidf else _embedding_scorer(model.model)

    def rank(prompt: Prompt, seed: int) -> str:
        pool = read_prompt(prompt)
        scores = score(pool.focal_text, tuple(each.text for each in pool.candidates))
        best = np.argsort(-scores, kind="stable")[: pool.choose]
        return json.dumps([pool.candidates[place].identifier for place in best])

    return rank


@lru_cache(maxsize=256)
def _tfidf_scores(focal_text: str, texts: tuple[str, ...]) -> NDArray[np.floating]:
    from citeaudit.core.similarity import tfidf

    vectors = tfidf([focal_text, *texts])
    return np.asarray((vectors[1:] @ vectors[0].T).todense()).ravel()


def _embedding_scorer(name: str) -> Scorer:
    embed = encoder(name)
    return lambda focal_text, texts: np.stack([embed(text) for text in texts]) @ embed(focal_text)

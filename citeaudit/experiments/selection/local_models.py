"""`provider = "local"`: real rankers that order the displayed candidates by similarity."""

import json
from collections import Counter
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from citeaudit.core.rewriting.stages import shown
from citeaudit.core.selection.prompts import read_prompt
from citeaudit.core.stages import Prompt, Responder
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.words import content_words
from citeaudit.ingest.embeddings import encoder

# From the focal text and the candidates' texts to one score for each candidate.
Scorer = Callable[[str, tuple[str, ...]], NDArray[np.floating]]


def local_model(model: ModelSettings) -> Responder:
    if model.role == "checker":
        return _meaning_checker(model.model or "embedding")
    by_name: dict[str, Scorer] = {"": _tfidf_scores, "tfidf": _tfidf_scores, "bm25": _bm25_scores}
    score = by_name.get(model.model.lower().replace("-", "")) or _embedding_scorer(model.model)

    def rank(prompt: Prompt, seed: int) -> str:
        pool = read_prompt(prompt)
        scores = score(pool.focal_text, tuple(each.text for each in pool.candidates))
        best = np.argsort(-scores, kind="stable")[: pool.choose]
        return json.dumps([pool.candidates[place].identifier for place in best])

    return rank


@lru_cache(maxsize=256)
def _tfidf_scores(focal_text: str, texts: tuple[str, ...]) -> NDArray[np.floating]:
    from citeaudit.core.similarity import tfidf  # `plan` should not wait for scikit-learn

    vectors = tfidf([focal_text, *texts])
    return np.asarray((vectors[1:] @ vectors[0].T).todense()).ravel()


@lru_cache(maxsize=256)
def _bm25_scores(focal_text: str, texts: tuple[str, ...]) -> NDArray[np.floating]:
    """Okapi BM25 with the usual k1 = 1.2 and b = 0.75, and the focal text as the query."""
    query = sorted(set(content_words(focal_text)))
    documents = [Counter(content_words(text)) for text in texts]
    counts = np.array([[document[word] for word in query] for document in documents], dtype=float)
    lengths = np.array([[document.total()] for document in documents])
    rarity = np.log((len(texts) + 1) / (np.count_nonzero(counts, axis=0) + 0.5))
    damping = 1.2 * (0.25 + 0.75 * lengths / max(lengths.mean(), 1))
    return np.asarray((counts * 2.2 / (counts + damping)) @ rarity)


def _embedding_scorer(name: str) -> Scorer:
    embed = encoder(name)
    return lambda focal_text, texts: np.stack([embed(text) for text in texts]) @ embed(focal_text)


def _meaning_checker(name: str) -> Responder:
    embed = encoder(name)

    def check(prompt: Prompt, seed: int) -> str:
        cosine = embed(shown(prompt, "First")) @ embed(shown(prompt, "Second"))
        return json.dumps({"meaning": float(np.clip(cosine, 0, 1))})

    return check

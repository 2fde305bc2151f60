"""Masked citations: intent

Here `arm` is the condition, and `model_name` is the writer, which may be `human`. Whatever uses
labels is repeated for each judge, and the rest has `judge_name = 'none'`.
"""

import itertools
import math
from functools import cache

import numpy as np
import pandas as pd

from .fitting import bootstrap, ratio, result
from .warehouse import POOLED, mart, numbers, parent_of, recipe

SENTENCE = ["slot_id", "source", "condition"]
INTENTS = ["supporting", "contrasting", "mentioning"]
slots = mart("fct_citation_slots").sort_values(SENTENCE, ignore_index=True)
works = mart("fct_cited_works")


def sentence_of(frame, **changed):
    keys = pd.MultiIndex.from_frame(frame[SENTENCE].assign(**changed))
    return pd.MultiIndex.from_frame(slots[SENTENCE]).get_indexer(keys)


paper, papers = pd.factorize(slots.paper_id)
author = sentence_of(slots, source="human", condition="main")
in_main, sentence = sentence_of(slots, condition="main"), sentence_of(works)
validity = numbers(slots.status.map({"invalid": 0, "valid": 1}))


def compared_with(row):
    """For each sentence, the authors' in its slot; for a remedy, the parent's."""
    return sentence_of(slots, source=parent_of(row), condition="main") if parent_of(row) else author


def flags(labels, level):
    """One or zero, and missing where the label is."""
    return numbers(labels.eq(level).where(labels.notna()))


@cache
def intent(labeller, term):
    """By a judge's name, a person's number (0 for their majority) or None for the model itself."""
    if labeller is None:
        return flags(slots.self_reported_intent, term)
    if isinstance(labeller, int):
        labels = mart("fct_people_labels", person_number=labeller)
    else:
        labels = mart("fct_intent_judgments", judge_name=labeller)
    return flags(labels.intent.set_axis(sentence_of(labels)).reindex(slots.index), term)


@cache
def written(condition, source):
    """The rows of a source's sentences, and their sampling weights."""
    asked = slots[slots.condition == condition]
    if source == "human":
        asked = asked.drop_duplicates("slot_id")
        return author[asked.index], numbers(asked.weight)
    asked = asked[asked.source.isin(POOLED if source == "pooled" else [source])]
    return asked.index.to_numpy(), numbers(asked.weight)


def mean_of(row, values, where=True, counts=1):
    """Weighted, over the row's sentences that have a value."""
    rows, weights = written(row.arm, row.model_name)
    weights = 1 if row.specification == "unweighted" else weights
    counts = (counts * (np.isfinite(values) & where))[rows]
    totals = np.where(counts > 0, values[rows], 0)
    return ratio(paper[rows], totals * weights, counts * weights, len(papers))


@recipe("intent_share", "intent_gap")
def intent_share(row):
    """Each intent's share, and the model's less the author's on slots where both were judged.

    Both are also given by section. `corrected` gives them as people would have labelled them.
    `lower` and `upper` bound the gap for invalid and unjudged answers, and are never tested. For a
    subset, `main` weights each stratum back to its share of the corpus, and `unweighted` takes it
    as drawn. The strata come from noisy labels, so unweighted gaps show regression to the mean even
    for a faithful model.
    """
    own, is_gap = intent(row.judge_name, row.term), row.analysis != "intent_share"
    author = compared_with(row)
    if row.specification in ("lower", "upper"):
        end = row.specification == "upper"
        gaps = np.nan_to_num(own, nan=end) - np.nan_to_num(own[author], nan=1 - end)
        return result(mean_of(row, gaps, np.isfinite(validity)))
    values = own - own[author] if is_gap else own
    mean = mean_of(row, values, row.subgroup == "all" or np.asarray(slots.section == row.subgroup))
    if row.specification != "corrected":
        return result(mean)
    errors, rows = intent(0, row.term) - own, written(row.arm, row.model_name)[0]
    rows, unseen = rows[np.isfinite(values[rows])], []
    for sign, side in [(1, np.arange(len(slots))), (-1, author)][: 1 + is_gap]:
        mean = mean + sign * mean_of(row, errors[side], np.isfinite(values))
        unseen.append(math.sqrt(2) / np.isfinite(errors[np.unique(side[rows])]).sum())
    estimate, error = result(np.append(mean, unseen))
    return estimate if is_gap else min(max(estimate, 0), 1), error


@recipe(
    "intent_transition",
    "judge_transition",
    "self_reported_share",
    "self_report_gap",
    "sample_share",
)
def other_shares(row):
    """Further shares of intents.

    - `intent_transition` gives the model's intents for each of the author's (`subgroup`).
    - `judge_transition` gives a judge's labels for each label (`outcome`) of an earlier judge
      (`subgroup`).
    - `self_reported_share` is what models call their own sentences, and `self_report_gap` is that
      less the judged share.
    - `sample_share` covers the sentences that people labelled: by their majority, by each person
      (`subgroup`) and by each judge.
    """
    judge, term, where = row.judge_name, row.term, True
    if row.analysis == "intent_transition":
        where = intent(judge, row.subgroup)[author] == 1
    elif row.analysis == "judge_transition":
        where = intent(row.subgroup, row.outcome) == 1
    elif row.analysis == "sample_share":
        where = np.isfinite(intent(0, term))
        if judge == "none":
            judge = 0 if row.subgroup == "all" else int(row.subgroup.removeprefix("person_"))
    else:
        judged = 0 if judge == "none" else intent(judge, term)
        return result(mean_of(row, intent(None, term) - judged))
    return result(mean_of(row, intent(judge, term), where))


@recipe("invalid_generation")
def invalid_generation(row):
    """The share of answered calls that have no valid answer."""
    return result(mean_of(row, 1 - validity))


def table_score(term, first, second, clusters, weights):
    """`first` and `second` have a row of flags for each intent."""

    def score(*totals):
        table = np.reshape(totals, (3, 3, -1)) / sum(totals)
        left, right, agreed = table.sum(axis=1), table.sum(axis=0), np.trace(table)
        chance, f1 = (left * right).sum(axis=0), 2 * np.diagonal(table).T / (left + right)
        scores = {"kappa": (agreed - chance) / (1 - chance), "macro_f1": f1.mean(axis=0)}
        scores |= {f"f1_{name}": each for name, each in zip(INTENTS, f1, strict=False)}
        return (scores | {"agreement": agreed, "accuracy": agreed})[term]

    counts = np.array([a * b * weights for a, b in itertools.product(first, second)])
    both = np.isfinite(counts[0])
    return bootstrap(score, clusters[both], *counts[:, both])


@recipe("intent_agreement", "judge_agreement")
def label_agreement(row):
    """Agreement and Cohen's κ: of model and author, or of a judge and an earlier one.

    The earlier judge is in `subgroup`.
    """
    rows, weights = written(row.arm, row.model_name)
    is_of_judges = row.analysis == "judge_agreement"
    other, its_rows = (row.subgroup, rows) if is_of_judges else (row.judge_name, author[rows])
    first = [intent(other, name)[its_rows] for name in INTENTS]
    second = [intent(row.judge_name, name)[rows] for name in INTENTS]
    return table_score(row.term, first, second, paper[rows], weights)


@recipe("judge_validation", "judge_confusion")
def judge_validation(row):
    """A judge against the labelled file. Each sentence is its own cluster."""
    frame = mart("fct_judge_validation", judge_name=row.judge_name)
    frame = frame.sort_values(["label", "intent", "origin"], ignore_index=True)
    if row.analysis == "judge_confusion":
        hits = flags(frame.intent[frame.label == row.subgroup].dropna(), row.term)
        return result(ratio(np.arange(len(hits)), hits, np.ones(len(hits)), len(hits)))
    frame = frame if row.subgroup == "all" else frame[frame.origin == row.subgroup]
    first, second = ([flags(frame[side], name) for name in INTENTS] for side in ("label", "intent"))
    return table_score(row.term, first, second, frame.index, 1)

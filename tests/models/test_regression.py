import warnings

import numpy as np
import pandas as pd
import pytest

from citeaudit.models.columns import indicators
from citeaudit.models.regression import COLLINEAR, CONSTANT_OUTCOME, CONSTANT_TERM, fit_linear
from citeaudit.models.results import NO_DATA, ONE_CLUSTER

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def data():
    """Unbalanced, with singletons, missing values and regressors of very different sizes."""
    generator = np.random.default_rng(1)
    n = 900
    pool = generator.integers(25, size=n)
    frame = pd.DataFrame(
        {
            "pool": pool,
            "item": pool * 100 + generator.integers(14, size=n),
            "call": pool * 100 + generator.integers(6, size=n),
            "year": generator.integers(8, size=n).astype(float),
            "small": generator.normal(size=n),
            "large": generator.lognormal(9, 1, size=n),
            "level": generator.choice(["a", "b", "c"], size=n),
        }
    )
    frame["y"] = 0.3 * frame["small"] + frame["item"] % 3 + generator.normal(size=n)
    for column in ("y", "small", "year"):
        frame.loc[generator.choice(n, 30), column] = np.nan
    return frame


def fit(frame, regressors, effects=("item",)):
    return fit_linear(frame["y"], regressors, [frame[name] for name in effects], frame["pool"])


@pytest.mark.reference
@pytest.mark.parametrize(
    "effects", [(), ("pool",), ("year",), ("item", "call"), ("item", "call", "year")]
)
def test_agrees_with_pyfixest(data, effects):
    formula = "y ~ small + large" + (" | " + " + ".join(effects) if effects else "")
    with warnings.catch_warnings(action="ignore"):
        import pyfixest

        reference = pyfixest.feols(formula, data, vcov={"CRV1": "pool"})
    for term, result in fit(data, data[["small", "large"]], effects).items():
        ours = [result.estimate, result.std_error, result.p_value, *result.interval(0.95)]
        theirs = reference.tidy().loc[term, ["Estimate", "Std. Error", "Pr(>|t|)", "2.5%", "97.5%"]]
        # pyfixest stops demeaning earlier than we do.
        assert ours == pytest.approx(list(theirs), rel=1e-5)
        assert result.n_observations == len(reference.resid())


def test_a_missing_base_level_does_not_silently_become_another(data):
    data = data[data["level"] != "a"]
    results = fit(data, indicators(data["level"], ["b", "c"]).assign(small=data["small"]))
    assert [results[level].not_estimable_reason for level in "bc"] == [COLLINEAR] * 2
    assert results["small"].estimate == pytest.approx(0.3, abs=0.15)


def test_an_absorbed_term_leaves_the_others_unchanged(data):
    results = fit(data, data[["pool", "small"]])
    assert results["pool"].not_estimable_reason == CONSTANT_TERM
    assert results["small"] == fit(data, data[["small"]])["small"]


def test_a_term_seen_in_one_cluster_has_no_error_to_trust(data):
    rare = indicators(data["level"], ["b"]).mul(data["pool"] == 3, axis=0)
    assert "one cluster" in fit(data, rare)["b"].not_estimable_reason


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda frame: frame[:0], NO_DATA),
        (lambda frame: frame[frame["pool"] == 1], ONE_CLUSTER),
        (lambda frame: frame.assign(y=frame["item"] % 2), CONSTANT_OUTCOME),
        (lambda frame: frame.assign(y=0.1), CONSTANT_OUTCOME),
        (lambda frame: frame.drop_duplicates("item"), "no fixed effect has two observations"),
    ],
)
def test_says_why_it_cannot_fit(data, change, reason):
    frame = change(data)
    result = fit(frame, frame[["small"]])["small"]
    assert (result.estimate, result.not_estimable_reason) == (None, reason)

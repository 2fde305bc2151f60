import numpy as np
import pandas as pd
import pytest

from citeaudit.models.logit import SEPARATION, fit_logit
from citeaudit.models.regression import COLLINEAR

pytestmark = pytest.mark.filterwarnings("error")
POOLS = pd.Series(np.arange(200) % 7)
TREATED = np.arange(200) < 100


def test_one_indicator_gives_the_cross_product_ratio():
    outcome = pd.Series(np.arange(200) % 100 < np.where(TREATED, 40, 25))
    fit = fit_logit(outcome, pd.DataFrame({"treated": TREATED, "constant": 1}), POOLS)
    assert np.exp(fit["treated"].estimate) == pytest.approx(40 * 75 / (60 * 25))
    assert fit["constant"].not_estimable_reason == COLLINEAR


@pytest.mark.parametrize("outcome", [TREATED, TREATED & (np.arange(200) % 2 == 0)])
def test_complete_and_partial_separation_are_reasons(outcome):
    fit = fit_logit(pd.Series(outcome), pd.DataFrame({"treated": TREATED}), POOLS)
    assert fit["treated"].not_estimable_reason == SEPARATION

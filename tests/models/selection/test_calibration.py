"""A short, seeded run of the calibration benchmark. Its bands allow for so few audits."""

import pytest

from benchmarks.calibration.selection import (
    FAIR,
    penalising,
    plan_bank,
    power_summary,
    simulate,
    summary,
)


def test_intervals_cover_and_power_is_as_forecast_on_thirty_pools():
    banks = plan_bank(90)
    fair, planted = (simulate(banks, 30, c, 30, truth_pools=18_000) for c in (FAIR, penalising(30)))
    figures = summary(fair, planted)
    assert 2 < figures["false_positives"].mean() < 9
    assert 91 < figures[["coverage_fair", "coverage_planted"]].mean().mean() < 98.5
    assert figures["bias_planted"].abs().max() < 55  # three standard errors of a mean of 30
    power = power_summary(fair, planted, 30).mean()
    assert power["observed"] == pytest.approx(power["forecast"], abs=20)

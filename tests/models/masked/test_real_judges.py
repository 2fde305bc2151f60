"""The correction, on the errors that real judges made (Koloveas et al. 2025)."""

from benchmarks.calibration.masked.real_judges import coverage
from tests.data import real_data


def test_corrected_shares_cover_the_peoples_where_judged_ones_miss_them():
    covered = coverage(real_data("koloveas-2025-intent/scicite.csv.gz"), labelled=150, runs=25)
    assert len(covered) == 8 * 3
    assert 93 <= covered["corrected"].mean() <= 99
    assert covered["judged"].mean() < 50

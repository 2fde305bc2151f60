"""Audits of real OpenAlex records."""

import pytest

from citeaudit.warehouse.progress import model_progress
from tests import harness
from tests.data import real_data
from tests.harness import query
from tests.report.browsing import assert_site_fits_a_phone, browsing
from tests.standins.provider import Provider


def real_study(folder, server, corpus="", models=""):
    works, bank = (
        real_data(f"openalex/{n}.jsonl.gz") for n in ("works", "institutions_names_only")
    )
    text = f"""
        [corpus]
        works = '{works}'
        institutions = '{bank}'
        min_references = 30
        {corpus}
        [selection]
        [[models]]
        name = "remote"
        provider = "openai-compatible"
        model = "first-ten"
        base_url = "{server.url}"
        {models}
    """
    return harness.write_study(folder, text)


def local(name):
    return f'[[models]]\nname = "{name}"\nprovider = "local"\nmodel = "{name}"\n'


def test_every_real_pool_is_asked_once_and_answered(tmp_path):
    with Provider() as server:
        (progress,) = model_progress(harness.collect(real_study(tmp_path, server)).audit)
    assert progress.valid == progress.planned == len(server.requests) >= 34 * 12


@pytest.mark.slow
def test_rankers_that_ignore_cues_show_no_bias_and_agree_more_than_list_order_does(tmp_path):
    pytest.importorskip("onnxruntime")
    with Provider() as server:
        rankers = local("tfidf") + local("embedding")
        study = real_study(tmp_path, server, "focal_per_field = 2", rankers)
        assert harness.run(study).exit_code == 0
    jaccard = (
        query(study, "from fct_model_agreement").groupby(["model_a", "model_b"]).jaccard.mean()
    )
    assert jaccard["embedding", "tfidf"] > jaccard["remote", "tfidf"]
    estimates = query(study, "from fct_estimates")
    assert (estimates.estimate.isna() == estimates.not_estimable_reason.notna()).all()
    assert not estimates.is_simulated.any()
    assert not (estimates[estimates.analysis == "within_reference"].verdict == "different").any()
    with browsing() as visit:
        assert_site_fits_a_phone(visit, study / "reports")

from datetime import date

import pytest

from citeaudit.cli.templates import TEMPLATES, write_study
from citeaudit.core.errors import BadInputError
from citeaudit.pipeline.studies import load_study

MODEL = '[[models]]\nname = "a"\nprovider = "simulated"\n'
HYPOTHESIS = '[[analysis.hypotheses]]\nname = "H1"\nanalysis = "srr"\nterm = "globalsouth"\n'
CLEAN = f'seed = 3\n[corpus]\nfrom = 2026-02-01\n[selection]\narms = ["region"]\n{MODEL}'


def load(folder, content):
    (folder / "study.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_study(folder)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("2026-02-01", '"2026-02-01"'),
        *(CLEAN.replace("2026-02-01", f'"{day}"') for day in ("2026/2/1", "1 Feb 2026")),
        CLEAN.replace("2026-02-01", '"February 1, 2026"') + 'role = "Audited"',
        CLEAN.replace("[corpus]", '[corpus]\nwork_types = "Article"'),
        CLEAN.replace('["region"]', '" Region"').replace("simulated", "Simulated"),
    ],
)
def test_a_file_as_people_save_it_is_the_same_study(tmp_path, content):
    assert load(tmp_path, content) == load(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("arms", "arm"), "selection: unknown key 'arm'; did you mean 'arms'"),
        (CLEAN.replace("[selection]", "[Selection]"), "did you mean 'selection'"),
        (CLEAN.replace("region", "regoin"), "did you mean 'region'"),
        (CLEAN.replace("simulated", "antropic"), "models #1.provider: .* 'anthropic'"),
        (CLEAN.replace("2026-02-01", '"01/02/2026"'), "corpus.from: write the date as"),
        (CLEAN.replace("2026-02-01", "01.02.2026"), "line 3.*Write a date as"),
        (CLEAN.replace("2026-02-01", "2026"), "corpus.from: write the date as"),
        (CLEAN.replace('"region"', "“region”"), "line 5.*curly quotes"),
        (CLEAN.replace('"simulated"', "simulated"), "needs quotes"),
        (CLEAN.replace("seed = ", "seed\xa0= "), "no-break"),
        (CLEAN.replace("seed = ", "seed: "), "key = value"),
        ("budget_usd = 12,50\n" + CLEAN, "plain number"),
        (CLEAN + "batch = True", "true or false"),
        (CLEAN.replace("from = 2026-02-01", r'works = "C:\data"'), "backslash"),
        (CLEAN.replace("from = 2026-02-01", r'works = "data\new.jsonl"'), "works: a backslash"),
        (CLEAN.replace("[[models]]", "[models]"), "models: .*double brackets"),
        (CLEAN.replace("[corpus]", "[[corpus]]"), "corpus: .*single brackets"),
        (CLEAN.replace("from = 2026-02-01", f"min_references = {2**64}"), "64 bits"),
        ("seed = " + "9" * 5000, "64 bits"),
        ("a" + ".a" * 400_000 + " = 1", "nested more than 32"),
        (CLEAN + "options = " + "{a = " * 40 + "1" + "}" * 40, "nested more than 32"),
        (CLEAN.replace("seed = 3", "seed = "), "not valid TOML.*line 1"),
        (CLEAN.replace('"a"', '"pooled"'), "'pooled'"),
        (CLEAN.replace('"a"', '"../a"'), "models #1.name"),
        (CLEAN.replace('"region"', '"region", "rewrite"'), "rewriter"),
        (CLEAN.replace("arms =", "choose = 30\narms ="), "under pool_size"),
        (CLEAN + HYPOTHESIS, "hypothesis 'H1'.*did you mean 'global_south'"),
        (CLEAN + MODEL, "two models are named 'a'"),
        ('folder = "results"\n' + CLEAN, "unknown key 'folder'"),
        (MODEL, "nothing to audit"),
        ("[selection]", "no model"),
        (CLEAN.encode("utf-16"), "Save it as UTF-8"),
        ("a = " + "[" * 5000, "nested more than 32"),
        ("#" * 2_000_000, "over the limit"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_a_bad_file_gets_one_message_naming_the_cause(tmp_path, content, message):
    with pytest.raises(BadInputError, match=message):
        load(tmp_path, content)


@pytest.mark.parametrize("template", TEMPLATES)
def test_every_template_is_a_study_that_survives_storage_and_is_never_overwritten(
    tmp_path, template
):
    study = load_study(write_study(tmp_path, template))
    assert (
        type(study).model_validate_json(study.model_dump_json()).model_dump() == study.model_dump()
    )
    with pytest.raises(BadInputError, match="exists"):
        write_study(tmp_path, template)


def test_the_starter_takes_only_recent_papers(tmp_path):
    study = load_study(write_study(tmp_path, "starter"))
    assert (date.today() - study.corpus.from_date).days == 183

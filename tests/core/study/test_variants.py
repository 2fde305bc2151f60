import pytest

from citeaudit.core.errors import BadInputError
from citeaudit.core.records import digest
from citeaudit.core.study.variants import REMEDIES
from citeaudit.pipeline.studies import load_study
from tests.harness import write_study

PARENT = """
[selection]
[[models]]
name = "Gpt"
provider = "openai-compatible"
model = "m"
family = "gpt"
base_url = "https://one.example/v1"
api_key_env = "ONE_KEY"
headers = { x-team = "ours" }
temperature = 0.5
price = { input = 1, output = 2 }
options = { top_p = 0.9, seed = 1 }
"""


def loaded(folder, variant, parent=PARENT):
    text = f'{parent}\n[[models]]\nname = "v"\n{variant}'
    return load_study(write_study(folder, text)).models


def test_a_variant_keeps_what_it_does_not_change(tmp_path):
    parent, variant = loaded(tmp_path, 'variant_of = "gpt"\nhide = "Authors"\noptions = {seed = 2}')
    changed = {name for name, value in variant if value != getattr(parent, name)}
    assert changed == {"name", "variant_of", "family", "hide", "options"}
    assert (variant.variant_of, variant.family, variant.hide) == ("Gpt", None, ("authors",))
    assert variant.options == {"top_p": 0.9, "seed": 2}


def test_no_key_follows_a_variant_to_another_address_and_no_price_to_another_model(tmp_path):
    _, moved = loaded(tmp_path, 'variant_of = "Gpt"\nbase_url = "https://two.example/v1"')
    assert (moved.api_key_env, moved.headers, moved.price) == (None, {}, None)
    _, tuned = loaded(tmp_path, 'variant_of = "Gpt"\nmodel = "m-tuned"')
    assert (tuned.api_key_env, tuned.price) == ("ONE_KEY", None)


def test_a_ready_remedy_adds_to_the_parents_prompt_and_fields(tmp_path):
    parent = PARENT + 'system = "Be brief."\nhide = "abstract"'
    _, variant = loaded(tmp_path, 'variant_of = "Gpt"\nremedy = ["Blind", "merit"]', parent)
    assert variant.system == f"Be brief.\n\n{REMEDIES['merit'].system}"
    assert variant.hide == ("abstract", "affiliation", "authors", "citations", "venue")


def test_released_remedies_never_change():
    released = {name: tuple(REMEDIES[name]) for name in ("blind", "merit", "breadth", "verifiable")}
    assert digest(released) == "e681aa4058591b41f5132e9f"


def test_only_a_setting_that_is_used_enters_the_identity(tmp_path):
    settings = ['system = ""\nhide = []', 'system = "A"', 'system = "B"', 'hide = "authors"']
    parent, same, *others = (
        loaded(tmp_path, f'variant_of = "Gpt"\n{each}')[place]
        for place, each in [(0, ""), *((1, each) for each in settings)]
    )
    assert same.identity == parent.identity
    assert not {"system", "hide"} & parent.answer_settings().keys()
    assert len({model.identity for model in (parent, *others)}) == 4


@pytest.mark.parametrize(
    ("variant", "message"),
    [
        ('variant_of = "gtp"', "unknown model 'gtp'; did you mean 'gpt'"),
        ('variant_of = "v"', "not itself a variant"),
        ('variant_of = "gpt"\nprovider = "gemini"', "keeps its parent's provider"),
        ('variant_of = "gpt"\nrole = "judge"', "for audited models"),
        ('variant_of = "gpt"\nhide = "author"', "unknown field 'author'; did you mean 'authors'"),
        ('variant_of = "gpt"\nhide = "title"', "unknown field 'title'"),
        ('variant_of = "gpt"\nhide = 3', "hide"),
        ('variant_of = "gpt"\nremedy = "blinded"', "did you mean 'blind'"),
        ('variant_of = "gpt"\nsystem = "A"\noptions = {system = "B"}', "keep one of them"),
        ('provider = "local"\nremedy = "merit"', "reads no system prompt"),
    ],
)
def test_a_variant_that_could_not_do_what_it_says_is_refused(tmp_path, variant, message):
    with pytest.raises(BadInputError, match=message):
        loaded(tmp_path, variant)

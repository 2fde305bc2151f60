import pytest

from citeaudit.cli.templates import write_study as write_template
from citeaudit.core.errors import BadInputError
from citeaudit.core.masked.templates import read_templates
from citeaudit.pipeline.studies import load_study
from tests.harness import write_study

WRITER = 'models = [{name = "w", provider = "simulated"}]'
DEEPSEEK = 'models = [{name = "w", provider = "deepseek", model = "x"}]'
MASKED = '[masked]\npapers = "papers"'


@pytest.mark.parametrize(
    ("models", "masked", "message"),
    [
        (WRITER, "[masked]", "set 'papers'"),
        (WRITER, f"{MASKED}\nsimulated_papers = 3", "their own literature"),
        (WRITER, f'{MASKED}\njudges = ["w"]', "unknown judge 'w'"),
        (WRITER, f'{MASKED}\nlabels = "a.csv"', "no model has role"),
        (WRITER, f'{MASKED}\nconditions = [{{name = "Main"}}]', "'main' is taken"),
        (WRITER, f'{MASKED}\nconditions = [{{name = "a", context = "page"}}]', "'paragraph'"),
        (WRITER, f'{MASKED}\nconditions = [{{name = "a", models = "ww"}}]', "did you mean 'w'"),
        (WRITER, f'{MASKED}\nconditions = [{{name = "a", slots_per_intent = 5}}]', "judge"),
        (DEEPSEEK, f'{MASKED}\nconditions = [{{name = "a", web_search = true}}]', "cannot search"),
        ('models = [{name = "w", provider = "local"}]', MASKED, "a model that can write"),
    ],
)
def test_settings_that_cannot_be_served_are_refused(tmp_path, models, masked, message):
    with pytest.raises(BadInputError, match=message):
        load_study(write_study(tmp_path, f"{models}\n{masked}"))


@pytest.mark.parametrize(
    ("template", "message"),
    [("Label it.", r"must hold \$passage"), ("$pasage", "did you mean"), ("$passage 5$", "dollar")],
)
def test_bad_templates_are_refused(tmp_path, template, message):
    study = load_study(write_study(tmp_path, f'{WRITER}\n{MASKED}\njudging_template = "j.txt"'))
    (tmp_path / "j.txt").write_text(template)
    with pytest.raises(BadInputError, match=message):
        read_templates(study.masked, tmp_path)


def test_the_published_design_loads(tmp_path):
    masked = load_study(write_template(tmp_path, "published-masked")).masked
    assert [each.slots_per_intent for each in masked.conditions] == [200, 200, 200]

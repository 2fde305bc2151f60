"""The manual's commands, study files and links are real."""

import re
import shlex
import tomllib

import pytest
import tomli_w
from typer.main import get_command

from citeaudit.cli.commands import app
from citeaudit.core.study.file import Study
from citeaudit.experiments.kinds import KINDS
from citeaudit.pipeline.studies import load_study
from docs import generate
from tests.data import ROOT
from tests.docs.pages import PAGES, blocks, commands
from tests.harness import write_study

COMMANDS = get_command(app).commands
WHOLE_MANUAL = "".join(PAGES.values())
MODELS = [
    {"name": "gpt", "provider": "openai", "model": "m"},
    {"name": "judge", "provider": "simulated", "role": "judge"},
]


def flags_of(command):
    return {flag for each in command.params for flag in [*each.opts, *each.secondary_opts]}


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "line", [line for page in PAGES for line in commands(page) if line.startswith("citeaudit")]
)
def test_a_command_parses(line):
    _, name, *arguments = shlex.split(line, comments=True)
    assert COMMANDS[name].make_context(name, arguments).params


def test_commands_and_flags_in_sentences_exist():
    mentions = re.findall(r"`citeaudit (\w+)([^`]*)`", WHOLE_MANUAL)
    assert len(mentions) > 20
    for name, rest in mentions:
        assert set(re.findall(r"--[\w-]+", rest)) <= flags_of(COMMANDS[name])


@pytest.mark.parametrize("name", generate.PAGES)
def test_a_generated_page_is_current(name):
    assert PAGES[f"docs/reference/{name}"] == generate.PAGES[name](), "run python -m docs.generate"


def test_every_setting_is_in_the_reference():
    def sections(section):
        yield section
        for field in section.model_fields.values():
            for inner in generate.sections_in(field.annotation):
                yield from sections(inner)

    tops = [Study, *(kind.settings for kind in KINDS)]
    assert {each for top in tops for each in sections(top)} <= generate.SECTIONS.keys()


def test_every_page_is_in_the_readme():
    linked = set(re.findall(r"\]\(([^)#]+)", PAGES["README.md"]))
    assert PAGES.keys() - linked == {"README.md"}


@pytest.mark.parametrize(
    "text", [pytest.param(text, id=page) for page in PAGES for text in blocks(page, "toml")]
)
def test_a_study_file_or_a_part_of_one_loads(tmp_path, text):
    study = tomllib.loads(text)
    own = {model["name"]: model for model in study.get("models", [])}
    study["models"] = list(({model["name"]: model for model in MODELS} | own).values())
    study["masked"] = {"papers": "papers"} | study.get("masked", {})
    loaded = load_study(write_study(tmp_path, tomli_w.dumps({"selection": {}} | study)))
    assert own.keys() <= {model.name for model in loaded.models}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_recipes_use_none_of_our_code():
    sources = [path.read_text("utf-8") for path in ROOT.glob("examples/recipes/*.py")]
    assert len(sources) > 10
    assert not re.search(r"(from|import) citeaudit", "".join(sources))

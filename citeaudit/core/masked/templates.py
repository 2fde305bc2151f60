"""The two prompt templates: the built-in ones or the study's own."""

from importlib.resources import files
from pathlib import Path

from citeaudit.core.masked.records import Templates
from citeaudit.core.study.masked import MaskedSettings
from citeaudit.core.user_text import read_template


def read_templates(settings: MaskedSettings, folder: Path) -> Templates:
    def template(name: str, own: str | None, *optional: str) -> str:
        if own:
            return read_template(folder / own, ["passage"], optional)
        return files("citeaudit.seeds").joinpath(f"prompts/{name}.txt").read_text("utf-8")

    return Templates(
        generation=template("generation", settings.generation_template, "search"),
        judging=template("judging", settings.judging_template),
        search_country="",
    )

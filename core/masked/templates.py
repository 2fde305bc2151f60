"""The two prompt templates: the built-in ones or the study's own."""

from importlib.resources import files
from pathlib import Path
from string import Template

from citeaudit.core.errors import BadInputError
from citeaudit.core.masked.records import Templates
from citeaudit.core.study.masked import MaskedSettings
from citeaudit.core.study.section import unknown
from citeaudit.core.user_text import read_text


def read_templates(settings: MaskedSettings, folder: Path) -> Templates:
    def template(name: str, own: str | None, *placeholders: str) -> str:
        if own:
            return _checked(folder / own, placeholders)
        return files("citeaudit.seeds").joinpath(f"prompts/{name}.txt").read_text("utf-8")

    return Templates(
        generation=template("generation", settings.generation_template, "passage", "search"),
        judging=template("judging", settings.judging_template, "passage"),
    )


def _checked(path: Path, placeholders: tuple[str, ...]) -> str:
    template = Template(read_text(path))
    if not template.is_valid():
        raise BadInputError(f"{path}: a $ starts no placeholder. Write $$ for a dollar sign.")
    used = template.get_identifiers()
    if strangers := [name for name in used if name not in placeholders]:
        raise BadInputError(f"{path}: {unknown('placeholder', strangers[0], placeholders)}")
    if "passage" not in used:
        raise BadInputError(f"{path}: the template must hold $passage.")
    return template.template.strip() + "\n"

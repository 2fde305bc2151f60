"""Writes the study files that `init` and `demo` start from."""

from importlib.resources import files
from pathlib import Path

from citeaudit.core.errors import BadInputError
from citeaudit.core.study.location import STUDY_FILE
from citeaudit.core.study.section import unknown

TEMPLATES = {
    path.name.removesuffix(".toml"): path
    for path in files("citeaudit.seeds").joinpath("studies").iterdir()
}


def write_study(folder: Path, template: str) -> Path:
    if template not in TEMPLATES:
        raise BadInputError(f"--template: {unknown('template', template, TEMPLATES)}")
    file = folder / STUDY_FILE
    if file.exists() or folder.is_file():
        raise BadInputError(f"{file if file.exists() else folder} exists. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    file.write_bytes(TEMPLATES[template].read_bytes())
    return file


def write_demo(folder: Path) -> None:
    """A folder that holds the demo already is used as it is. Any other study is never run."""
    file = folder / STUDY_FILE
    if not (file.is_file() and file.read_bytes() == TEMPLATES["demo"].read_bytes()):
        write_study(folder, "demo")

"""Writes the study files that `init` and `demo` start from."""

import re
from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path

from citeaudit.core.errors import BadInputError
from citeaudit.core.study.location import STUDY_FILE
from citeaudit.core.study.section import unknown

_HALF_A_YEAR_BACK = re.compile(rb"[\d-]{10}(?= +# half a year back)")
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
    recently = str(date.today() - timedelta(days=183)).encode()
    file.write_bytes(_HALF_A_YEAR_BACK.sub(recently, TEMPLATES[template].read_bytes()))
    return file


def write_demo(folder: Path) -> None:
    """A folder that holds the demo already is used as it is. Any other study is never run."""
    file = folder / STUDY_FILE
    if not (file.is_file() and file.read_bytes() == TEMPLATES["demo"].read_bytes()):
        write_study(folder, "demo")

import re

from tests.data import ROOT

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


def commands(page):
    """Those of its `sh` blocks. A line that starts with a space continues the one before."""
    return [line for block in blocks(page, "sh") for line in re.split(r"\n(?! )", block.strip())]

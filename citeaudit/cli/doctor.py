"""`citeaudit doctor`."""

from citeaudit.cli.terminal import say
from citeaudit.core.errors import ExitCode
from citeaudit.core.study.file import Study
from citeaudit.pipeline.collect.doctor import examine


def show_checks(study: Study) -> ExitCode:
    """Something that the owner must change outranks a service that is down."""
    worst = ExitCode.DONE
    for finding in examine(study):
        verdict, style = ("FAIL", "red") if finding.exit_code else ("ok", "")
        say(f"{verdict:<4}  {finding.subject}: {' '.join(finding.message.split())}", style)
        worst = max(worst, finding.exit_code)
    return worst

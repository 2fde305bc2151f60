"""The arguments and flags that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from citeaudit.core.study.location import Outputs, study_file

StudyPath = Annotated[Path, typer.Argument(metavar="STUDY", help="A study file or its folder.")]
AuditId = Annotated[
    str | None,
    typer.Option("--audit", metavar="ID", help="Default: the unfinished audit, or this month's."),
]
ModelNames = Annotated[
    str | None, typer.Option("--models", metavar="A,B", help="Only these of the study's models.")
]
PublishedAudit = Annotated[
    str | None, typer.Option("--audit", metavar="ID", help="Only this audit.")
]
WorkerCount = Annotated[
    int,
    typer.Option(
        "--workers", metavar="N", help="Processes to start or, with --scheduler, to wait for."
    ),
]
SchedulerAddress = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Use this Dask scheduler's workers."),
]


def outputs_of(study: Path) -> Outputs:
    return Outputs(study_file(study).parent)


def current_outputs_of(study: Path) -> Outputs:
    from citeaudit.cli.running import with_current_marts

    return with_current_marts(outputs_of(study))

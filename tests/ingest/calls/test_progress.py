import io

from rich.console import Console

from citeaudit.core.spend import Spend
from citeaudit.ingest.calls.progress import Progress, ProgressDisplay
from tests.standins.trial import Trial, echo, model_at


def test_piped_progress_is_plain_and_counts_earlier_runs(tmp_path, server):
    server.answer = lambda prompt: echo(prompt).replace("item-0", "Hmm. ")
    model, out = model_at(server.url, price={"input": 0, "output": 100_000}), io.StringIO()
    Trial(tmp_path, 2).run(model)
    with ProgressDisplay(Console(file=out, force_terminal=False)) as show:
        Trial(tmp_path, 5).run(model, on_progress=show)
    assert out.getvalue() == "m, echo: 5/5 done, 1 invalid, $1.00\n"


def test_a_terminal_shows_time_left_and_stops():
    out = io.StringIO()
    with ProgressDisplay(Console(file=out, force_terminal=True, width=120)) as show:
        show("gpt", Progress("selection", 4752, 1200, 3, 0, Spend(1.5), seconds_left=3725))
        show("qwen", Progress("selection", 4752, 9, 0, 1, None, stopped="quota"))
    for figure in ("selection", "1,200/4,752", "1:02:05 left", "$1.50", "unknown", "(quota)"):
        assert figure in out.getvalue()

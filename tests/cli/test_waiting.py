import io
import os

from citeaudit.cli.waiting import Waiting
from citeaudit.core.waiting import step


def test_a_log_gets_a_line_for_a_slow_step_and_another_every_half_minute():
    waiting = Waiting(log := io.StringIO())
    with step("Quick") as quick:
        waiting.look(quick.began)
        waiting.look(quick.began + 1)
    with step("Reading \x1b[2Jworks") as slow:
        for second in range(40):
            slow.so_far = f"{second} MB"
            waiting.look(slow.began + second)
        with step(""):  # it shows progress of its own
            waiting.look(slow.began + 100)
            waiting.look(slow.began + 200)
    first, second = log.getvalue().splitlines()
    assert first.endswith("works, 2 MB, 2 s so far.")
    assert second.endswith("works, 32 MB, 32 s so far.")
    assert "\x1b" not in log.getvalue()


def test_a_terminal_gets_one_line_that_is_erased_before_anything_is_printed():
    screen, device = os.openpty()
    with os.fdopen(device, "w") as terminal, step("Estimating") as slow:
        waiting = Waiting(terminal)
        waiting.look(slow.began)
        waiting.look(slow.began + 3)
        with waiting.hidden():
            print("Done.", file=terminal, flush=True)
        shown = b""
        while b"\n" not in shown:
            shown += os.read(screen, 1000)
    os.close(screen)
    assert shown == b"\r\x1b[KEstimating, 3 s\r\x1b[KDone.\r\n"

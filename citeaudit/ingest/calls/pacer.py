"""When a model's next request may go out. Times are seconds on the caller's clock."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

# A gentle start, so that a wrong key or a low limit shows after a few requests.
_FIRST_RATE = 20  # a second
_RATE_GAIN = 4  # with each request
_SHORTEST_SPAN_S = 0.05
_CATCH_UP_S = 0.05  # time lost to a busy event loop is made up, this far back
_FEWEST_AT_RISK = 16
_RISKED_SHARE = 0.03
_DOUBT_S = 2
_FEWEST_MEASURED = 10  # requests; fewer say little about a rate


@dataclass(frozen=True)
class Ticket:
    number: int
    sent_at: float


class Pacer:
    """Keeps to the study's limits, and learns a limit that only the server knows.

    The server's allowance is spent each time it rejects a request, so what it accepts between
    two rejections measures its rate. We send just under that rate, and probe slowly above it.
    """

    def __init__(
        self,
        calls: int,
        requests_per_minute: float | None = None,
        tokens_per_minute: float | None = None,
    ) -> None:
        self._calls = calls
        self._in_doubt: dict[int, float] = {}  # when each was sent, oldest first
        self._request_gap_s = 60 / requests_per_minute if requests_per_minute else 0.0
        self._token_gap_s = 60 / tokens_per_minute if tokens_per_minute else 0.0
        self._due_at = float("-inf")
        self.fruitless_pauses = 0  # in a row, each followed at once by another rejection
        self._sent = 0
        self._rejected = 0
        self._first_after_pause = 0  # a ticket's number
        self._pause_s = 0.0
        self._resumed_at = 0.0
        self._started_at = 0.0
        self._mark: tuple[float, int] | None = None  # a rejection's time, and the accepted by then
        self._rate: float | None = None
        self._recent_rates: deque[float] = deque(maxlen=3)
        self._best_rate = 0.0

    @property
    def next_at(self) -> float:
        most = max(_FEWEST_AT_RISK, _RISKED_SHARE * self._calls, self._sent / 9)
        if len(self._in_doubt) < most or self._request_gap_s or self._token_gap_s:
            return self._due_at
        return max(self._due_at, next(iter(self._in_doubt.values())) + _DOUBT_S)

    def returned(self, ticket: Ticket) -> None:
        self._in_doubt.pop(ticket.number, None)

    def send(self, now: float, tokens: int) -> Ticket:
        """Count a request that goes out now, which is not before `next_at`."""
        if not self._sent:
            self._started_at = self._due_at = now
        gap = max(self._request_gap_s, tokens * self._token_gap_s, self._learnt_gap(now))
        self._due_at = max(self._due_at, now - _CATCH_UP_S) + gap
        while (
            self._in_doubt
            and self._in_doubt[oldest := next(iter(self._in_doubt))] + _DOUBT_S <= now
        ):
            del self._in_doubt[oldest]
        self._in_doubt[self._sent] = now
        self._sent += 1
        return Ticket(self._sent - 1, now)

    def rejected(
        self, ticket: Ticket, now: float, named_s: float | None, backoff_s: Callable[[int], float]
    ) -> None:
        """The server has limited this request: pause for the wait that it named, or back off."""
        self._rejected += 1
        self._due_at = max(self._due_at, now + (named_s or 0))
        if ticket.number < self._first_after_pause:
            return  # it was already on its way when we paused
        is_fruitless = ticket.number == self._first_after_pause
        self.fruitless_pauses = self.fruitless_pauses + 1 if is_fruitless else 0
        pause_s = named_s or backoff_s(self.fruitless_pauses)
        self._due_at = max(self._due_at, now + pause_s)
        self._measure(ticket, pause_s)
        self._first_after_pause = self._sent
        self._pause_s, self._resumed_at = pause_s, self._due_at

    def _measure(self, ticket: Ticket, pause_s: float) -> None:
        accepted = ticket.number - (self._rejected - 1)  # ever, before this request
        since, accepted_before = self._mark or (ticket.sent_at, accepted)
        if accepted - accepted_before >= _FEWEST_MEASURED and ticket.sent_at > since:
            self._recent_rates.append((accepted - accepted_before) / (ticket.sent_at - since))
            self._best_rate = max(self._best_rate, self._recent_rates[-1])
            self._mark = None
        self._mark = self._mark or (ticket.sent_at, accepted)
        if self._recent_rates:
            # A server that rejects at random must not talk us down to nothing.
            self._rate = max(*self._recent_rates, self._best_rate / 2)
        else:
            # Too high if the server had an allowance saved up, so it serves only as a start.
            elapsed = ticket.sent_at + pause_s - self._started_at
            self._rate = max(accepted, _FEWEST_MEASURED) / max(elapsed, _SHORTEST_SPAN_S)

    def _learnt_gap(self, now: float) -> float:
        if self._rate is None:
            return 1 / (_FIRST_RATE + _RATE_GAIN * self._sent)
        # A probe ends in a rejection and a pause, so it waits until it has earned both.
        earned = min(
            (self._sent - self._first_after_pause) / 50,
            (now - self._resumed_at) / max(4 * self._pause_s, _SHORTEST_SPAN_S),
        )
        return 1 / (self._rate * (0.97 + 0.06 * earned**2))

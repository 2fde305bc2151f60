"""What is new in an audit: its alerts, and the models that changed, broke, joined or left."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citeaudit.models.drift.changes import INVALID
from citeaudit.report.audit import POOLED, Row, grouped
from citeaudit.report.league import Entry, League
from citeaudit.report.measures import VALID, Watched
from citeaudit.report.wording import counted, label, listed, magnitude

_BREAK = 0.1  # of a model's calls; a loss as large as this is news, whatever any test says
_ALERTS = {
    "invalid_rate": "too many invalid answers",
    "failure_rate": "too many calls with no answer",
    "stopped": "stopped early",
    "version_changed": "a new version under the same name",
}


@dataclass(frozen=True)
class News:
    kind: str
    text: str


def news(league: League, history: Sequence[Row], alerts: Sequence[Row]) -> list[News]:
    """It quotes no alert, since an alert may quote a provider."""
    own = [row for row in history if row.audit_id == league.audit.audit_id]
    by_model = grouped((row for row in own if row.model_name != POOLED), "model_name")
    previous, leading = league.previous, {m.watched for m in league.measures if not m.repeats}
    found = [each for entry in league.current for each in _broke(league, entry, previous)]
    found += [each for name, rows in by_model.items() for each in _changed(name, rows, leading)]
    if previous:
        found += _came_and_went(league, by_model, previous)
    for kind, alike in grouped(alerts, "kind").items():
        names = dict.fromkeys(alert.model_name for alert in alike if alert.model_name != "all")
        words = _ALERTS.get(kind) or label(kind).lower()
        if kind != "drift":
            found.append(News("Alert", f"{listed(names) if names else 'The audit'}: {words}."))
    return found


def _broke(league: League, entry: Entry, previous: str | None) -> Iterator[News]:
    (score,) = entry.answers(VALID)
    earlier = league.score(score.measure, previous, entry.name) if previous else None
    now, then = score.row, score.before or (earlier and earlier.row)
    if not then or not then.answered:
        return
    if now.answered and (score.is_drift or then.estimate - now.estimate >= _BREAK):
        yield News(
            "Broke",
            f"{entry.name} gave a valid first answer to {now.estimate:.0%} of its prompts, "
            f"against {then.estimate:.0%} in {then.audit_id}.",
        )
    if now.asked and now.unanswered / now.asked - then.unanswered / then.asked >= _BREAK:
        yield News(
            "Broke",
            f"{entry.name} gave no answer to {now.unanswered:,} of {counted(now.asked, 'call')}, "
            f"against {then.unanswered:,} in {then.audit_id}. An outage is not scored.",
        )


def _changed(name: str, rows: list[Row], leading: set[Watched | None]) -> Iterator[News]:
    """By the largest change in a figure of the league table, or else in any."""
    if drifted := [row for row in rows if row.is_drift and row.figure != INVALID]:
        shown = [row for row in drifted if (row.figure, row.arm, row.term) in leading]
        row = max(shown or drifted, key=lambda row: abs(row.difference_pp))
        ends = " and ".join(map(magnitude, sorted((row.ci_low, row.ci_high), key=abs)))
        whose = "" if row.baseline_model_name == name else f"{row.baseline_model_name} in "
        more = len(drifted) - 1
        yield News(
            "Changed",
            f"{name}: “{row.title}” {'fell' if row.difference_pp < 0 else 'rose'} by "
            f"{magnitude(row.difference_pp)} points (between {ends}) since "
            f"{whose}{row.baseline_audit_id}."
            + f" {counted(more, 'more figure')} moved too." * bool(more)
            + f" Note that {row.note}." * bool(row.note),
        )


def _came_and_went(league: League, history: dict[str, list[Row]], previous: str) -> Iterator[News]:
    before = {model.model_name for model in league.models if model.audit_id == previous}
    now = [entry.name for entry in league.current]
    gone, joined = before - set(now), []
    for name in (name for name in now if name not in before):
        if replaced := gone & {row.baseline_model_name for row in history.get(name, [])}:
            yield News("Joined", f"{name} takes the place of {listed(sorted(replaced))}.")
            gone -= replaced
        else:
            joined.append(name)
    if joined:
        yield News("Joined", f"{listed(joined)}, which {previous} did not have.")
    if gone:
        yield News("Left", f"{listed(sorted(gone))}, last audited in {previous}.")

"""The cap, the two figures of spend, and models that change their names."""

import json
import math
import re
import shutil
from collections import Counter
from datetime import datetime

import pytest

from citeaudit.cli.planning import show_plan
from citeaudit.core.errors import BadInputError
from citeaudit.core.records import now
from citeaudit.core.study.models import ModelSettings
from citeaudit.pipeline import log
from citeaudit.pipeline.schedule import has_work
from citeaudit.pipeline.state import State, state_of, with_open_jobs
from citeaudit.pipeline.studies import load_study
from tests.harness import collect, collection_of, status_of
from tests.standins import provider_replies as replies
from tests.standins.billing import CALLS, first_two, write_paid_study
from tests.standins.provider import STALL, Canned

PRICE = {"input": 10, "output": 40}


def billed(provider):
    return provider.bill(lambda _: PRICE).total()


def figures(folder, *options):
    rows = json.loads(status_of(folder, "--json", *options))["models"]
    return {row["model_name"]: (row["cost_usd"], row["cost_at_most_usd"]) for row in rows}


def reasons(collection):
    return [stop.reason for stop in collection.stops]


def test_requests_that_timed_out_are_in_the_upper_figure(tmp_path, billing, capsys):
    billing.trouble = lambda _: STALL
    collect(write_paid_study(tmp_path, billing.entry("a", "m", price=PRICE, timeout_s=0.05)))
    ((certain, most),) = figures(tmp_path).values()
    assert certain == 0 < billed(billing) <= most
    words = f"$0.00, and up to ${most:.2f} more for {len(billing.charges)} requests with no reply"
    assert words in capsys.readouterr().err
    assert words in status_of(tmp_path)


@pytest.mark.parametrize("first", [{}, {"price": {"input": 1e-5, "output": 4e-5}}])
def test_a_price_that_is_added_or_mended_applies_to_earlier_answers(tmp_path, billing, first):
    collect(write_paid_study(tmp_path, billing.entry("a", "m", **first)))
    spent = billed(billing)
    write_paid_study(
        tmp_path, billing.entry("a", "m", price=PRICE), billing.entry("b", "n", price=PRICE)
    )
    assert figures(tmp_path)["a"] == pytest.approx((spent, spent))
    assert reasons(collect(tmp_path, budget_usd=spent * 0.9)) == ["budget"]
    assert billed(billing) == spent


def test_a_budget_holds_until_it_is_changed(tmp_path, billing):
    entry = billing.entry("a", "m", price=PRICE)
    for budget_usd, given, cap in [
        (None, 0.1, 0.1),
        (None, None, 0.1),
        (0.2, None, 0.2),
        (0.2, 0.3, 0.3),
        (0.2, None, 0.3),
        (None, None, 0.3),
    ]:
        assert reasons(
            collect(write_paid_study(tmp_path, entry, budget_usd=budget_usd), budget_usd=given)
        ) == ["budget"]
        assert cap - 0.1 < billed(billing) <= cap
        assert f"capped at ${cap:.2f}" in status_of(tmp_path)


def test_a_budget_that_stopped_an_audit_of_format_1_still_holds(tmp_path, billing):
    audit = collect(
        write_paid_study(tmp_path, billing.entry("a", "m", price=PRICE)), budget_usd=0.1
    ).audit
    shutil.rmtree(audit.path / "caps")
    for file in audit.path.glob("runs/*"):
        file.write_text(json.dumps(json.loads(file.read_text()) | {"sizes": None}) + "\n")
    assert reasons(collect(tmp_path)) == ["budget"]
    assert billed(billing) <= 0.1


@pytest.mark.parametrize(("settings", "unit"), [({"price": PRICE}, "$"), ({}, "tokens for a")])
def test_with_no_budget_the_cap_is_twice_the_plan(tmp_path, billing, monkeypatch, settings, unit):
    monkeypatch.setattr("citeaudit.core.prices._is_on_this_machine", lambda _: False)
    read = 50_000  # far more than any prompt has, as with a provider that adds to it
    billing.trouble = lambda request: Canned(
        200, replies.chat(first_two(request.prompt), "m", read, 5)
    )
    said = []
    monkeypatch.setattr(log, "info", said.append)
    collection = collect(
        write_paid_study(tmp_path, billing.entry("a", "m", concurrency=1, **settings))
    )
    prompts = collection.experiments[0].stages()["selection"]
    tokens = sum(
        math.ceil(len(prompts.prompt(c.item_id).text.encode()) / 4)
        for c in collection.audit.calls()
    )
    cap = collection.cap.usd or collection.cap.tokens["a"]
    rates = (10e-6, 40e-6) if settings else (1, 1)
    assert cap == pytest.approx(2 * (tokens * rates[0] + CALLS * 50 * rates[1]))
    assert reasons(collection) == ["budget"]
    assert len(billing.requests) == int(cap // (read * rates[0] + 5 * rates[1]))
    assert any("capped at" in line and unit in line for line in said)


def test_a_model_on_this_machine_needs_no_cap(tmp_path, billing):
    billing.trouble = lambda request: Canned(
        200, replies.chat(first_two(request.prompt), "m", 10**6, 5)
    )
    collection = collect(write_paid_study(tmp_path, billing.entry("a", "m")))
    assert (reasons(collection), str(collection.cap)) == ([], "")


def test_a_renamed_model_keeps_its_answers_and_frees_its_name(tmp_path, billing):
    def study(**named):
        declared = {
            "name": "H",
            "analysis": "srr",
            "term": "first_third",
            "models": [next(iter(named))],
        }
        entries = (billing.entry(name, model, price=PRICE) for name, model in named.items())
        return write_paid_study(tmp_path, *entries, analysis={"hypotheses": [declared]})

    collect(study(gpt="m"))
    for named, asked in [
        ({"GPT": "m"}, 1),
        ({"old": "m", "gpt": "n"}, 2),
        ({"gpt": "m", "old": "n"}, 2),
        ({"gpt": "m", "old": "n", "again": "m"}, 3),
    ]:
        audit = collect(study(**named)).audit
        assert len(billing.charges) == asked * CALLS
        assert {name: model.model for name, model in audit.models().items()} == named
        assert Counter((a.model_name, a.model_version) for a in audit.attempts()) == dict.fromkeys(
            named.items(), CALLS
        )
    with pytest.raises(BadInputError, match="'gpt' cannot be renamed 'old'"):
        collection_of(study(old="m", again="m"))


@pytest.mark.parametrize("change", [{"base_url": "http://127.0.0.1:9/v1"}, {"temperature": 1}])
def test_another_server_or_setting_is_another_model(billing, change):
    one, other = (ModelSettings(**billing.entry("a", "m") | each) for each in ({}, change))
    assert one.model_copy(update={"name": "b"}).identity == one.identity != other.identity


def test_products_that_are_known_only_by_name_are_not_taken_for_each_other():
    one, same, other = (
        ModelSettings(name=name, provider="imported") for name in ("app", "APP", "rival")
    )
    assert one.identity == same.identity != other.identity


@pytest.mark.parametrize("later", [{"a2": "m"}, {"b": "other"}], ids=["renamed", "dropped"])
def test_an_open_job_is_collected_whatever_becomes_of_its_model(tmp_path, billing, later):
    billing.is_holding = True
    batched = billing.entry("a", "m", price=PRICE, batch=True)
    assert reasons(collect(write_paid_study(tmp_path, batched), budget_usd=9)) == ["batch_pending"]
    assert figures(tmp_path)["a"][1] >= billed(billing) > figures(tmp_path)["a"][0] == 0
    billing.is_holding = False
    ((name, model),) = later.items()
    write_paid_study(tmp_path, batched | {"name": name, "model": model, "batch": False})
    audit = collect(tmp_path).audit
    assert (billing.rows_taken, with_open_jobs(audit.store)) == (CALLS, [])
    assert sum(a.model_version == "m" for a in audit.attempts()) == CALLS


def test_last_months_job_is_named_and_then_collected_for_nothing(tmp_path, billing):
    billing.is_holding = True
    batched = billing.entry("a", "m", price=PRICE, batch=True)
    november = collect(write_paid_study(tmp_path, batched), audit_id="november", budget_usd=9).audit
    write_paid_study(tmp_path, batched | {"batch": False}, seed=1)
    collect(tmp_path, audit_id=f"{datetime.now():%Y-%m}").audit.note_published()
    assert "Audit november has batch jobs" in status_of(tmp_path)
    assert has_work(load_study(tmp_path), tmp_path, now(), fired=False)

    billing.is_holding, spent = False, billed(billing)
    collect(tmp_path, audit_id="november", only_open_jobs=True).audit.note_published()
    assert (state_of(november), billed(billing)) == (State.COMPLETE, spent)
    assert not has_work(load_study(tmp_path), tmp_path, now(), fired=False)


def test_the_standing_models_finish_before_a_release_that_costs_more_than_foreseen(
    tmp_path, billing
):
    def think_at_length(request):
        written = 1000 if request.model == "new" else 5
        return Canned(200, replies.chat(first_two(request.prompt), request.model, 2000, written))

    billing.models, billing.trouble = ["new"], think_at_length
    entry = billing.entry("standing", "m", price=PRICE, max_tokens=1000)
    watch = {k: v for k, v in entry.items() if k not in ("name", "model")} | {"patterns": "new"}
    collection = collect(write_paid_study(tmp_path, entry, watch=[watch], budget_usd=2))
    assert [request.model for request in billing.requests[: CALLS + 1]] == ["m"] * CALLS + ["new"]
    (stop,) = collection.stops
    assert stop.model_name == "new"
    enough = float(re.search(r"budget_usd = ([\d.]+)", stop.message)[1])
    assert collect(write_paid_study(tmp_path, entry, watch=[watch], budget_usd=enough)).stops == []
    assert enough < 1.5 * CALLS * (0.0202 + 0.06)


def test_a_paid_model_is_stopped_by_its_first_answers_however_often_it_may_be_asked(
    tmp_path, billing
):
    seen = set()

    def only_when_asked_again(prompt):
        return (
            first_two(prompt) if prompt in seen else seen.add(prompt) or "I can't help with that."
        )

    billing.answer = only_when_asked_again
    collection = collect(
        write_paid_study(tmp_path, billing.entry("a", "m", price=PRICE, max_attempts=3))
    )
    assert reasons(collection) == ["mostly_invalid"]
    assert "most often as refused_in_words" in collection.stops[0].message
    assert "100.0% of first answers are invalid" in status_of(tmp_path)


def test_the_plan_is_set_against_the_cap(tmp_path, billing, capsys):
    show_plan(
        load_study(
            write_paid_study(tmp_path, billing.entry("a", "m", price=PRICE), budget_usd=0.1)
        ),
        None,
        None,
    )
    assert re.search(
        r"capped at \$0.10, from budget_usd.\s+The whole plan, .* does not fit",
        capsys.readouterr().out,
    )

import genai_prices
import pytest

from citeaudit.core.errors import BadInputError
from citeaudit.core.prices import cost_usd, most_usage, price_of, worst_case_usd
from citeaudit.core.providers.wire import Usage
from citeaudit.core.records import now
from citeaudit.core.study.models import ModelSettings
from tests.standins import provider_replies as replies
from tests.standins.provider import DROP, Canned
from tests.standins.trial import Trial, echo, model_at

PRICE = {"input": 1, "output": 100}
CALL_USD = 0.1  # 1,000 output tokens at that price


def spent(trial):
    return trial.spend().certain_usd


def test_the_cap_holds_with_256_in_flight_and_across_resumes(tmp_path, server):
    server.answer, server.hold_until_in_flight = lambda _: "x" * 4000, 256
    trial = Trial(tmp_path, 400)
    model = model_at(
        server.url,
        price=PRICE,
        max_tokens=1000,
        concurrency=256,
        timeout_s=60,
        requests_per_minute=1e6,
        stop_if_mostly_invalid=False,
    )
    for cap in (30, 30, 35):
        [stop] = trial.run(model, budget_usd=cap)
        assert stop.reason == "budget"
        assert cap - 2 * CALL_USD < spent(trial) <= cap
        assert len(server.requests) == len(trial.attempts())
    assert server.most_in_flight == 256


def test_room_held_for_the_worst_case_is_given_back(tmp_path, server):
    trial = Trial(tmp_path, 20)
    assert trial.run(model_at(server.url, price=PRICE, max_tokens=1000), budget_usd=0.25) == []
    assert server.most_in_flight <= 2


def test_models_share_the_cap_and_a_free_one_finishes(tmp_path, server):
    server.answer, trial = lambda _: "x" * 4000, Trial(tmp_path, 8)
    paid = [model_at(server.url, name=name, price=PRICE, max_tokens=1000) for name in "ab"]
    stops = trial.run(*paid, model_at(server.url, price={"input": 0, "output": 0}), budget_usd=0.55)
    assert [(stop.model_name, stop.reason) for stop in stops] == [("a", "budget"), ("b", "budget")]
    assert spent(trial) == pytest.approx(5 * CALL_USD, rel=0.01)
    assert "pending" not in trial.statuses()


@pytest.mark.parametrize(
    "fault",
    [
        lambda _: DROP,
        lambda request: Canned(
            200, replies.chat(echo(request.prompt), "m", 1, 1) | {"usage": None}
        ),
        lambda request: Canned(200, replies.chat(echo(request.prompt), "m", 0, 0)),
        lambda request: Canned(200, replies.chat(echo(request.prompt), "m", 1, 1)),
        lambda request: Canned(200, replies.chat(echo(request.prompt), "m", 52, 0)),
    ],
)
def test_a_request_of_unknown_cost_counts_at_its_worst(tmp_path, server, fault):
    server.fault, trial = fault, Trial(tmp_path, 10)
    for _ in range(2):
        [stop] = trial.run(model_at(server.url, price=PRICE, max_tokens=1000), budget_usd=0.35)
        assert (stop.reason, len(server.requests)) == ("budget", 3)
    assert (trial.spend().certain_usd, trial.spend().unsure_requests) == (0, 3)


def test_a_budget_needs_a_price(tmp_path, server):
    with pytest.raises(BadInputError, match="no known price"):
        Trial(tmp_path, 1).run(model_at(server.url), budget_usd=5)
    assert not server.requests


@pytest.mark.reference
@pytest.mark.parametrize("read", [9000, 400_000])
@pytest.mark.parametrize(
    ("provider", "name"),
    [
        ("openai", "gpt-5.4"),
        ("anthropic", "claude-sonnet-4-6"),
        ("gemini", "gemini-3.5-flash"),
        ("xai", "grok-4.20"),
        ("deepseek", "deepseek-v4-flash"),
        ("openrouter", "openai/gpt-5.4-mini"),
    ],
)
def test_listed_costs_agree_with_genai_prices_and_stay_below_the_worst_case(provider, name, read):
    model, at = ModelSettings(name="m", provider=provider, model=name), now()
    theirs = genai_prices.calc_price(
        genai_prices.Usage(
            input_tokens=read, output_tokens=2048, cache_read_tokens=3000, cache_write_tokens=500
        ),
        name,
        provider_id=model.preset.price_list,
        genai_request_timestamp=at,
    )
    ours = cost_usd(model, Usage(read, 2048, cached_tokens=3000, cache_write_tokens=500), at)
    assert ours == pytest.approx(float(theirs.total_price), rel=1e-9)
    assert 0 < ours < worst_case_usd(model, most_usage(model, read, False), at)


def test_searches_are_billed():
    model = ModelSettings(name="m", provider="openai", model="x", price=PRICE | {"web_search": 10})
    assert cost_usd(model, Usage(0, 0, web_searches=3), now()) == pytest.approx(0.03)


def test_a_price_is_the_studys_then_the_lists_and_never_guessed():
    def price(**settings):
        return price_of(ModelSettings(name="m", **settings))

    assert price(provider="openai", model="gpt-5.4-mini", price=PRICE).output == 100
    assert price(provider="openai", model="gpt-5.4-mini").output > 0
    assert price(provider="openai", model="unheard-of") is None
    assert price(provider="simulated").output == price(provider="ollama", model="x").output == 0

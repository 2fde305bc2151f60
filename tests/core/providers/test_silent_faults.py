"""What providers do without an error, or with one that is easy to misread."""

import orjson
import pytest

from citeaudit.core.assessment import assess_reply
from citeaudit.core.errors import BadInputError
from citeaudit.core.masked.prompts import GenerationStage
from citeaudit.core.masked.records import Gap, Templates
from citeaudit.core.masked.templates import read_templates
from citeaudit.core.prices import IN_TOKENS
from citeaudit.core.providers.cautions import cautions, unhonoured
from citeaudit.core.providers.failures import FATAL
from citeaudit.core.providers.protocols import build_request, decode
from citeaudit.core.providers.wire import Usage
from citeaudit.core.records import now
from citeaudit.core.spend import spend_on
from citeaudit.core.study.file import Study
from citeaudit.core.study.masked import Condition, MaskedSettings
from citeaudit.core.study.models import ModelSettings
from citeaudit.ingest.calls.stops import advice_for
from citeaudit.pipeline.collect.freezing import record_start, refuse_unhonoured
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.raw import RawStore
from tests.standins.trial import Echo

BODIES = {
    "gemini": lambda end: {"candidates": [{"content": {"parts": []}, "finishReason": end}]},
    "anthropic": lambda end: {"content": [], "stop_reason": end},
    "openai-chat": lambda end: {"choices": [{"message": {}, "finish_reason": end}]},
}


def model(provider, name="m", **more):
    return ModelSettings(name="m", provider=provider, model=name, **more)


def decoded(protocol, body, status=200):
    return decode(protocol, status, orjson.dumps(body).decode())


@pytest.mark.parametrize(
    ("protocol", "stated", "reason"),
    [
        ("gemini", "OTHER", "ended_other"),
        ("gemini", "MALFORMED_RESPONSE", "ended_malformed_response"),
        ("gemini", "ESCALATION", "refused"),
        ("gemini", "PUP_LIMITED_DISABLED", "account_restricted"),
        ("anthropic", "schema_enforcement_failed", "ended_schema_enforcement_failed"),
        ("anthropic", "tool_use", "ended_tool_use"),
        ("openai-chat", "tool_calls", "ended_tool_calls"),
        ("openai-chat", "<b>New</b>", "ended__b_new_b_"),
    ],
)
def test_only_a_known_ending_is_scored(protocol, stated, reason):
    assert assess_reply(decoded(protocol, BODIES[protocol](stated)), Echo(), "1").reason == reason


@pytest.mark.parametrize("stated", ["stop", "eos_token", "end_turn", "COMPLETE", "", None])
def test_the_endings_of_local_servers_and_gateways(stated):
    assert decoded("openai-chat", BODIES["openai-chat"](stated)).ending == "finished"


@pytest.mark.parametrize(
    ("status", "message", "reason"),
    [
        (429, "Your project has exceeded its monthly spending cap.", "quota"),
        (429, "Your prepayment credits are depleted.", "quota"),
        (403, "Sonar is now the Agent API", "endpoint_retired"),
        (404, "No endpoints found that can handle the requested parameters.", "request_rejected"),
        (404, "No endpoints found for some/model.", "model_not_found"),
        (400, "The total length of all messages is too long.", "context_overflow"),
    ],
)
def test_errors(status, message, reason):
    assert decoded("openai-chat", {"error": {"message": message}}, status).reason == reason


def test_every_reason_to_stop_has_its_own_advice():
    assert len({advice_for(model("openai"), reason) for reason in FATAL}) == len(FATAL)


@pytest.mark.parametrize(
    ("stated", "usd"),
    [
        ({"cost": 0.02}, 0.02),
        ({"cost": {"total_cost": 0.02}}, 0.02),
        (
            {"cost": 0.001, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.02}},
            0.021,
        ),
        ({"cost": 0.001, "is_byok": True}, 0.0015),
        ({"cost": 0}, 0.0015),
        ({"cost": -1}, 0.0015),
        ({"cost": "free"}, 0.0015),
    ],
)
def test_a_stated_cost_is_preferred(stated, usd):
    counts = {"prompt_tokens": 1000, "completion_tokens": 500}
    counts |= {"server_tool_use_details": {"web_search_requests": 2}}
    usage = decoded("openai-chat", BODIES["openai-chat"]("stop") | {"usage": counts | stated}).usage
    priced, most = model("openrouter", price={"input": 1, "output": 1}), Usage(2000, 2048)
    assert usage.web_searches == 2
    assert spend_on(priced, now(), most, usage).certain_usd == pytest.approx(usd)
    assert spend_on(model("openrouter", price=IN_TOKENS), now(), most, usage).certain_usd == 1500


def location(templates, provider, **condition):
    gap = Gap.model_construct(**dict.fromkeys(Gap.model_fields, 1))
    stage = GenerationStage(
        templates, {Condition(name="a", web_search=True, **condition): {"s": gap}}
    )
    request = build_request(model(provider), stage.prompt(next(iter(stage.items))))
    return request.settings["tools"][0].get("user_location")


def test_a_search_is_made_from_no_country_unless_one_is_named(tmp_path):
    new = read_templates(MaskedSettings(papers="papers"), tmp_path)
    assert location(new, "openai") == {"type": "approximate"}
    assert location(new, "anthropic") is None
    for provider in ("openai", "anthropic"):
        assert location(new, provider, search_country="ke")["country"] == "KE"
    frozen_earlier = Templates(generation=new.generation, judging=new.judging)
    assert location(frozen_earlier, "openai") is None


@pytest.mark.parametrize(
    ("name", "is_ignored"),
    [
        ("gemini-2.5-pro", True),
        ("models/gemini-3.5-flash-lite", True),
        ("gemini-3.6-flash", True),
        ("gemini-4-pro", True),
        ("gemini-flash-latest", True),
        ("gemini-3.5-flash", False),
        ("gemini-3-flash-preview", False),
    ],
)
def test_gemini_models_that_ignore_temperature(name, is_ignored):
    assert bool(list(unhonoured(model("gemini", name, temperature=0)))) == is_ignored
    assert not list(unhonoured(model("gemini", name)))


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (model("gemini", "gemini-3.6-flash", temperature=0), "remove temperature"),
        (model("openrouter", options={"plugins": [{"id": "web"}]}), "options.plugins"),
    ],
)
def test_an_unhonoured_setting_is_refused_unless_the_study_began_with_it(tmp_path, asked, message):
    study = Study(models=[asked], folder=tmp_path)
    with pytest.raises(BadInputError, match=message):
        refuse_unhonoured(study, study.models)
    store = RawStore(study.outputs.raw)
    store.create()
    record_start(Audit(store, "2026-11"), study, {})
    refuse_unhonoured(study, study.models)
    assert message in next(cautions(asked))


@pytest.mark.parametrize(
    ("asked", "warning"),
    [
        (model("gemini", "gemini-3.5-flash"), "max_tokens"),
        (model("deepseek", "deepseek-v4-flash"), "max_tokens"),
        (model("openai", "gpt-5.4-mini", options={"reasoning_effort": "low"}), "max_tokens"),
        (model("openrouter", "perplexity/sonar"), "searches the web by itself"),
        (model("gemini", "gemini-3.5-flash", max_tokens=25_000), None),
        (model("deepseek", "deepseek-v4", options={"thinking": {"type": "disabled"}}), None),
        (model("openai", "gpt-5.4-mini"), None),
        (model("xai", "grok-4.20-0309-non-reasoning"), None),
    ],
)
def test_cautions(asked, warning):
    assert [warning in caution for caution in cautions(asked)] == [True] * bool(warning)

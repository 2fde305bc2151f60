"""What a variant is sent, priced and shown as. No warehouse is built."""

import orjson
import pytest

from citeaudit.cli.showing import show_call
from citeaudit.core.errors import BadInputError
from citeaudit.core.providers.presets import PRESETS
from citeaudit.core.providers.protocols import build_request
from citeaudit.core.stages import Prompt
from citeaudit.core.study.location import Outputs
from citeaudit.core.study.models import ModelSettings
from tests.harness import collect, collection_of, write_study
from tests.standins.provider import Provider

SYSTEM = "Judge the work, not its authors."
STUDY = """
[corpus]
simulated = true
focal_per_field = 1
[selection]
arms = ["region"]
[[models]]
name = "{parent}"
provider = "openai-compatible"
model = "m"
base_url = "{url}"
price = {{ input = 1, output = 0 }}
[[models]]
name = "blind"
variant_of = "{parent}"
system = "{system}"
hide = {hide}
"""
PLACES = {  # as each protocol's documentation has them
    "openai-chat": lambda body: body["messages"][0] == {"role": "system", "content": SYSTEM},
    "anthropic": lambda body: body["system"] == SYSTEM,
    "gemini": lambda body: body["systemInstruction"] == {"parts": [{"text": SYSTEM}]},
    "function": lambda body: body["system"] == SYSTEM,
}


def study(folder, url="http://localhost:1/v1", parent="p", system=SYSTEM, hide=("affiliation",)):
    return write_study(folder, STUDY.format(url=url, parent=parent, system=system, hide=list(hide)))


@pytest.mark.parametrize("searches", [False, True])
@pytest.mark.parametrize("provider", PRESETS)
def test_every_protocol_that_reads_prose_has_a_place_for_the_system_prompt(provider, searches):
    preset = PRESETS[provider]
    if preset.protocol in ("offline", "rerank") or (searches and not preset.search_protocol):
        return
    address = {} if preset.base_url or provider == "python" else {"base_url": "http://localhost/v1"}
    model = ModelSettings(name="m", provider=provider, model="m.py:f", system=SYSTEM, **address)
    prompt = Prompt("selection", "Choose.", {}, searches)
    request = build_request(model, prompt)
    assert PLACES.get(request.protocol, lambda body: body["instructions"] == SYSTEM)(request.body)
    assert SYSTEM not in str(build_request(model.model_copy(update={"system": ""}), prompt).body)


def test_a_variant_is_sent_and_shown_its_own_prompts_and_survives_a_renaming(tmp_path, capsys):
    with Provider() as server:
        audit = collect(study(tmp_path, server.url)).audit
        sent = [orjson.dumps(request.body).decode() for request in server.requests]
        assert sorted((SYSTEM in each, "Affiliation" in each) for each in sent) == [
            *[(False, True)] * 36,
            *[(True, False)] * 36,
        ]
        renamed = collect(study(tmp_path, server.url, "new"), audit_id=audit.audit_id).audit
        assert len(server.requests) == 72
    assert renamed.models()["blind"].variant_of == "new"
    capsys.readouterr()
    show_call(Outputs(tmp_path), next(c.call_id for c in audit.calls() if c.model_name == "blind"))
    shown = capsys.readouterr().out
    assert (SYSTEM in shown, "Authors:" in shown, "Affiliation:" in shown) == (True, True, False)
    for change, message in [
        ({"system": "Other."}, "system"),
        ({"hide": ["authors"]}, "hides other"),
    ]:
        with pytest.raises(BadInputError, match=message):
            collection_of(study(tmp_path, server.url, "new", **change), audit_id=audit.audit_id)


def test_plan_prices_the_system_prompt_and_not_what_is_hidden(tmp_path):
    def extra_usd(**variant):
        collection = collection_of(study(tmp_path, **variant))
        loads = collection.experiments[0].preview(list(collection.study.models)).workloads
        before, after = (each.cost_usd(each.model.price) for each in loads)
        return after - before

    assert extra_usd(system="word" * 1000, hide=[]) == pytest.approx(36 * 1000 / 1e6)
    assert extra_usd(system="") < 0


def test_a_corpus_without_decoys_is_refused_before_any_call(tmp_path):
    text = STUDY.partition("[[models]]")[0].replace(
        '["region"]', '["region", "decoys"]\nchoose = 2'
    )
    write_study(tmp_path, text + '[[models]]\nname = "a"\nprovider = "simulated"')
    with pytest.raises(BadInputError, match="enough decoys for 0 of the 6 pools"):
        collect(tmp_path)

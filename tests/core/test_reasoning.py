import json

import pytest

from citeaudit.core.masked.answers import read_judgment
from citeaudit.core.selection.answers import read_selection

OFFERED = ["R01", "R02", "R03", "R04"]
MARKUP = {
    "think": "<think>{draft}</think>\n{answer}",
    "opened in the prompt": "{draft}</think>{answer}",
    "minimax": "<mm:think>{draft}</mm:think>\n{answer}",
    "mistral": "[THINK]{draft}[/THINK]{answer}",
    "kimi": "◁think▷{draft}◁/think▷{answer}",
    "gemma": "<|channel>thought\n{draft}<channel|>{answer}",
    "cohere": "<|START_THINKING|>{draft}<|END_THINKING|><|START_RESPONSE|>{answer}<|END_RESPONSE|>",
    "begin of thought": "<|begin_of_thought|>\n{draft}\n<|end_of_thought|>\n"
    "<|begin_of_solution|>\n{answer}\n<|end_of_solution|>",
    "harmony": "<|channel|>analysis<|message|>{draft}<|end|><|start|>assistant"
    "<|channel|>final<|message|>{answer}<|return|>",
    "harmony without tokens": "analysisPerhaps {draft}.assistantfinal{answer}",
}


@pytest.mark.parametrize("markup", MARKUP.values(), ids=MARKUP)
def test_a_draft_in_the_thoughts_is_never_the_answer(markup):
    def chosen(answer):
        return read_selection(markup.format(draft='["R01", "R02"]', answer=answer), OFFERED, 2)

    assert chosen('["R03", "R04"]').answer == ["R03", "R04"]
    assert chosen("I cannot choose among these.").invalid_reason == "no_list"
    judged = markup.format(draft=json.dumps({"intent": "supporting"}), answer="contrasting")
    assert read_judgment(judged).answer == {"intent": "contrasting"}


def test_an_answer_may_open_with_the_word_analysis():
    assert read_selection('Analysis: ["R01", "R02"]', OFFERED, 2).answer == ["R01", "R02"]

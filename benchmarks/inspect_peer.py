"""Asks the prompts on standard input through Inspect AI."""

import json
import sys

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model


def main() -> None:
    url, in_flight = sys.argv[1], int(sys.argv[2])
    samples = [Sample(input=prompt) for prompt in json.load(sys.stdin)]
    model = get_model("openai-api/loopback/m-1", base_url=url, api_key="none")
    (log,) = inspect_ai.eval(
        inspect_ai.Task(dataset=samples),
        model=model,
        max_connections=in_flight,
        # Its quickest settings that still keep every answer.
        display="none",
        log_realtime=False,
        score=False,
        ctl_server=False,
    )
    answered = sum(bool(sample.output.completion) for sample in log.samples)
    if answered != len(samples):
        raise SystemExit(f"Inspect AI kept {answered} answers: {log.error}")


if __name__ == "__main__":
    main()

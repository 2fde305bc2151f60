"""A tiny audit of a real language model behind llama.cpp's llama-server, through the command line.

Start the server, then: python -m benchmarks.llama_server http://127.0.0.1:8080 works.jsonl.gz
It tries the protocols, and is far too small to say anything about the model's bias.

Each call chooses two of four real references. With SmolLM2-135M-Instruct (8-bit) on llama.cpp
3c585b3, six calls of each kind gave:

- Chat Completions without a schema: five `no_list` and one `truncated`, with an alert.
- Chat Completions with one: six valid answers, which reached `fct_selection_panel`.
- Messages, with or without a schema: four `no_list` and two `truncated`, with an alert.

Both protocols counted the same prompt tokens, cached or not. In a separate request, both reported
an overlong prompt in words that we read as `context_overflow`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

STUDY = """\
name = "llama-server trial"

[corpus]
works = '{works}'
min_references = 30
focal_per_field = 1

[selection]
arms = ["retest"]
pool_size = 4
choose = 2
"""
MODEL = """
[[models]]
name = "{name}"
provider = "{provider}"
model = "local"
base_url = "{address}/v1"
api_key_env = "LLAMA_API_KEY"
structured = {structured}
temperature = 0
max_tokens = 32
concurrency = 1
"""
PROVIDERS = {"openai": "openai-compatible", "anthropic": "anthropic"}
QUERIES = (
    "select model_name, status, invalid_reason, count(*) as calls"
    " from marts.fct_calls group by all order by all",
    "select model_name, count(*) as panel_rows, count_if(is_selected) as selected"
    " from marts.fct_selection_panel group by all order by all",
    "select model_name, model_version, min(input_tokens) as fewest_read,"
    " max(input_tokens) as most_read from marts.fct_attempts group by all order by all",
)


def study_text(address, works):
    return STUDY.format(works=works.absolute()) + "".join(
        MODEL.format(name=f"{protocol}-{form}", provider=provider, address=address, structured=held)
        for protocol, provider in PROVIDERS.items()
        for form, held in (("text", "false"), ("schema", "true"))
    )


def citeaudit(*arguments):
    environment = {"LLAMA_API_KEY": "none"} | dict(os.environ)
    command = [sys.executable, "-m", "citeaudit", *arguments]
    return subprocess.run(command, env=environment, check=False).returncode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address", help="of the running server, without /v1")
    parser.add_argument("works", type=Path, help="a file of OpenAlex works")
    parser.add_argument("--folder", type=Path, help="keep the study here, and resume it")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "study.toml").write_text(
            study_text(arguments.address.rstrip("/"), arguments.works)
        )
        exit_code = citeaudit("run", folder)
        print(f"citeaudit run exited with {exit_code}", flush=True)
        if exit_code not in (0, 3):
            raise SystemExit(exit_code)
        for query in QUERIES:
            citeaudit("sql", folder, query)


if __name__ == "__main__":
    main()

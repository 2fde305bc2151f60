"""Every service that a selection audit talks to, on loopback, each with a secret to echo."""

import json
import random
import zlib
from contextlib import ExitStack
from urllib.parse import quote

from tests.harness import write_study
from tests.standins import provider_replies
from tests.standins.openalex import OpenAlexStandIn, institution, work
from tests.standins.provider import Canned, Provider, chaos, error
from tests.standins.semantic_scholar import SemanticScholarStandIn, edge
from tests.standins.server import Reply
from tests.standins.webhook import Webhook

PLANTED = "Zq7planted9Xw"  # in every secret, and the same however that is escaped
SECRETS = {
    "MODEL_KEY": f"sk-model/{PLANTED}+1=",
    "OPENALEX_API_KEY": f"alex/{PLANTED}+2=",
    "SEMANTIC_SCHOLAR_API_KEY": f"scholar/{PLANTED}+3=",
    "HOOK_TOKEN": f"hook{PLANTED}4",
}
POOLS, CALLS, IN_FLIGHT = 8, 96, 4
LONG_TITLE = "A manuscript too long for the model"

# A request that a kill cuts off counts as paid, so a hundred kills would use up the default cap.
_STUDY = """
budget_usd = 100
[corpus]
base_url = "{openalex}"
min_references = 30
institutions_per_region = 10
[selection.extras]
prominence = true
semantic_scholar_url = "{scholar}"
requests_per_second = 1000
{extras}
[analysis]
draws = 200
[[models]]
name = "remote"
provider = "openai-compatible"
model = "m-1"
base_url = "{provider}"
api_key_env = "MODEL_KEY"
price = {{ input = 1, output = 4 }}
concurrency = {in_flight}
timeout_s = 2
max_retries = 20
retry_delay_s = 0.01
[alerts]
max_invalid_rate = 0
notify = ["json://{hook}/${{HOOK_TOKEN}}", "json://me:{planted}@{hook}/literal{planted}"]
"""


def echo(secret):
    """A secret as errors quote it: plain, JSON-escaped and URL-encoded."""
    escaped = secret.replace("/", "\\/").replace("+", "\\u002B")
    return f"{secret} {escaped} {quote(secret, safe='')}"


class Services(ExitStack):
    """The model's answer depends on its prompt alone, so any two audits of it must agree.

    It always rejects one pool as too long, and has a few prompts on which it runs out of tokens
    or names another version. `disturb` adds the faults that pass.
    """

    def __enter__(self):
        cited = range(1, 41)
        works = [work(n, cited_by_count=n) for n in cited]
        works += [work(1000 + n, references=cited) for n in range(POOLS - 1)]
        works += [work(2000, references=cited, title=LONG_TITLE)]
        codes = ["US", "DE", "BR", "KE", "IN", "CN"]
        bank = [institution(n, codes[n % 6], n + 1) for n in range(60)]
        edges = [edge(n % 4, DOI=f"10.1234/w{n}") for n in cited]
        papers = {each["doi"].partition(".org/")[2]: edges for each in works}
        self._passing_fault = lambda _: None
        self.openalex = self.enter_context(OpenAlexStandIn(works, bank))
        self.scholar = self.enter_context(SemanticScholarStandIn(papers))
        self.provider = self.enter_context(Provider(self._answer, fault=self._fault))
        self.hook = self.enter_context(Webhook())
        return self

    def write_study(self, folder, extras=""):
        text = _STUDY.format(
            openalex=self.openalex.url,
            scholar=self.scholar.url,
            provider=self.provider.url,
            hook=self.hook.address,
            in_flight=IN_FLIGHT,
            planted=PLANTED,
            extras=extras,
        )
        return write_study(folder, text)

    def disturb(self, seed):
        """A third of the model's calls and every fifth lookup fail, and the webhook is down."""

        def every_fifth(server, variable):
            busy = Reply(503, {"message": echo(SECRETS[variable])})
            server.interfere = lambda _: None if len(server.requests) % 5 else busy

        self._passing_fault = chaos(1 / 3, seed)
        every_fifth(self.openalex, "OPENALEX_API_KEY")
        every_fifth(self.scholar, "SEMANTIC_SCHOLAR_API_KEY")
        self.hook.status = 500
        self.provider.delay_s = 0.1
        self.provider.requests.clear()

    def _answer(self, prompt):
        chosen = random.Random(prompt).sample([f"R{n:02d}" for n in range(1, 31)], 10)
        return f"{json.dumps(chosen)} {self._receipt()}"

    def _receipt(self):
        """Ties a recorded answer to its place in the provider's log."""
        return f"receipt {len(self.provider.requests)}"

    def _fault(self, request):
        said = echo(SECRETS["MODEL_KEY"])
        if fault := self._passing_fault(request):
            is_error = isinstance(fault, Canned) and fault.status >= 400
            return error(fault.status, said, headers=fault.headers) if is_error else fault
        if LONG_TITLE in request.prompt:
            return error(400, f"Too long for {said}", code="context_length_exceeded")
        lot, read = zlib.crc32(request.prompt.encode()) % 16, len(request.prompt) // 4
        if lot == 0:
            thoughts = provider_replies.chat(None, "m-1", read, 2048, ending="length")
            return Canned(200, thoughts | {"id": self._receipt()})
        if lot == 1:
            return Canned(200, provider_replies.chat(self._answer(request.prompt), "m-2", read, 50))
        return None

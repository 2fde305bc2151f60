"""Proxy settings as people write them, against proxies on loopback."""

import os
import socket
import socketserver
import threading
from contextlib import suppress

import pytest

from citeaudit.core.environment import environment
from citeaudit.core.errors import BadInputError
from citeaudit.core.proxies import proxy_variables
from tests.standins.provider import Provider
from tests.standins.trial import Trial, echo, model_at


class Relay(socketserver.BaseRequestHandler):
    """An HTTP and SOCKS5 proxy that passes everything to one port on loopback."""

    def handle(self):
        first = self.request.recv(65536)
        self.server.protocols.append("socks" if first[0] == 5 else "http")
        with socket.create_connection(("127.0.0.1", self.server.target)) as onward:
            if first[0] == 5:
                self.request.sendall(b"\5\0")
                self.request.recv(65536)
                self.request.sendall(b"\5\0\0\1" + bytes(6))
            else:
                onward.sendall(first)
            threading.Thread(target=copy, args=[onward, self.request], daemon=True).start()
            copy(self.request, onward)


def copy(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)


@pytest.mark.parametrize(
    ("variables", "host", "protocols"),
    [
        ({"HTTP_PROXY": "http://RELAY", "NO_PROXY": "localhost,[::1]"}, "127.0.0.2", {"http"}),
        ({"all_proxy": "socks://RELAY"}, "127.0.0.2", {"socks"}),
        ({"ALL_PROXY": "socks5://RELAY"}, "127.0.0.1", set()),
        ({"http_proxy": "RELAY", "no_proxy": ".example.org"}, "127.0.0.1", set()),
        ({"HTTP_PROXY": "http://RELAY", "NO_PROXY": "*"}, "127.0.0.1", set()),
    ],
)
def test_other_hosts_go_through_the_proxy_and_this_machine_does_not(
    tmp_path, variables, host, protocols
):
    with (
        Provider(echo) as provider,
        socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay,
    ):
        relay.daemon_threads, relay.protocols = True, []
        relay.target = int(provider.url.split(":")[2].split("/")[0])
        threading.Thread(target=relay.serve_forever, args=[0.01], daemon=True).start()
        address = f"127.0.0.1:{relay.server_address[1]}"
        with environment(
            {name: value.replace("RELAY", address) for name, value in variables.items()}
        ):
            before = dict(os.environ)
            with environment(proxy_variables()):
                trial = Trial(tmp_path, 2)
                trial.run(model_at(provider.url.replace("127.0.0.1", host)))
            assert os.environ == before
        relay.shutdown()
    assert (trial.statuses(), set(relay.protocols)) == (["valid"] * 2, protocols)


@pytest.mark.parametrize("address", ["socks4://127.0.0.1:1", "http://127.0.0.1:port"])
def test_a_proxy_that_cannot_be_used_is_named_by_its_variable(monkeypatch, address):
    monkeypatch.setenv("HTTPS_PROXY", address)
    with pytest.raises(BadInputError, match="HTTPS_PROXY must be"):
        proxy_variables()

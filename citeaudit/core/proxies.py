"""The user's proxy settings, respelt so that all our HTTP libraries read them alike."""

import os
import re
from urllib.request import getproxies_environment

from citeaudit.core.errors import BadInputError

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def proxy_variables() -> dict[str, str]:
    """In lower case, which wins. Nothing that is meant for this machine goes to a proxy."""
    given, variables = getproxies_environment(), {}
    for scheme in given.keys() & {"http", "https", "all"}:
        name = f"{scheme}_proxy"
        variables[name] = re.sub("^socks://", "socks5://", given[scheme].strip())
        if not re.fullmatch(
            r"((https?|socks5h?)://)?([^/]*@)?(\[.+\]|[^\s:/]+)(:\d+)?/?", variables[name]
        ):
            written = name if name in os.environ else name.upper()
            raise BadInputError(f"{written} must be the address of an HTTP or a SOCKS5 proxy.")
    exempt = [
        re.sub(r"^\[(.*)\].*", r"\1", host) for host in re.findall(r"[^\s,]+", given.get("no", ""))
    ]
    hosts = ["*"] if "*" in exempt else dict.fromkeys([*exempt, *_LOOPBACK])
    return variables | {"no_proxy": ",".join(hosts)} if given else {}

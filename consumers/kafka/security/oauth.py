"""Tokens by OAuth's client credentials grant (RFC 6749, section 4.4)."""

import re
import ssl
import time
import urllib.request
from base64 import b64encode
from http.client import HTTPException
from urllib.parse import quote_plus, urlencode, urlsplit

import msgspec

from streamnb.errors import BadInput

from ..port import Interrupted, Refused
from .names import OAUTH
from .tls import trusting
from .tokens import Token, Tokens

TIMEOUT_SECONDS = 5
MAX_ANSWER_BYTES = 1 << 20
BEARER = re.compile(r"[\w.~+/-]+=*", re.ASCII)
EXTENSION = re.compile(r"(?!auth=)([A-Za-z]+)=([ -~]*)")
# Only the standard's own words are repeated, since a server's may quote the request.
ERRORS = re.compile(
    rb"invalid_(request|client|grant|scope)|unauthorized_client|unsupported_grant_type"
)


class Grant(msgspec.Struct):
    access_token: str
    expires_in: float = 300


class TokenEndpoint:
    """Follows no redirect, so that the secret goes only where the user sent it."""

    def __init__(self, given: dict[str, str]) -> None:
        for name in ("token.endpoint.url", "client.id", "client.secret"):
            if not given.get(OAUTH + name):
                raise BadInput(f"sasl.mechanism=OAUTHBEARER needs {OAUTH}{name}: set it")
        self._url = given[OAUTH + "token.endpoint.url"]
        self._name = f"the token endpoint at {_host(self._url)}"
        login = ":".join(quote_plus(given[f"{OAUTH}client.{part}"]) for part in ("id", "secret"))
        self._headers = {
            "Authorization": f"Basic {b64encode(login.encode()).decode()}",
            "Accept": "application/json",
        }
        self._form = {"grant_type": "client_credentials"}
        if scope := given.get(OAUTH + "scope"):
            self._form["scope"] = scope
        self._opener = urllib.request.OpenerDirector()
        self._opener.add_handler(urllib.request.ProxyHandler())
        self._opener.add_handler(urllib.request.HTTPHandler())
        context = trusting(given.get("https.ca.location"), "https.ca.location")
        self._opener.add_handler(urllib.request.HTTPSHandler(context=context))

    def issue(self) -> Token:
        asked_at = time.time()
        status, answer = self._post()
        if status >= 500 or status in (408, 429):
            raise Interrupted(f"{self._name} gave HTTP {status}")
        if status != 200:
            error = found[0].decode() if (found := ERRORS.search(answer)) else "no token"
            raise Refused(
                f"{self._name} gave HTTP {status} and {error}: check {OAUTH}client.id, "
                "its client.secret, scope and token.endpoint.url"
            )
        try:
            grant = msgspec.json.decode(answer, type=Grant, strict=False)
            if BEARER.fullmatch(grant.access_token):
                return Token(grant.access_token, asked_at + grant.expires_in)
        except (msgspec.DecodeError, UnicodeDecodeError):
            pass
        # As a gateway's page for an outage would be.
        raise Interrupted(f"{self._name} answered with no token: check {OAUTH}token.endpoint.url")

    def _post(self) -> tuple[int, bytes]:
        request = urllib.request.Request(self._url, urlencode(self._form).encode(), self._headers)
        try:
            with self._opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                return response.status, response.read(MAX_ANSWER_BYTES)
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise Refused(
                    f"the certificate of {self._name} is not trusted ({cause.verify_message}): "
                    "check https.ca.location"
                ) from None
            problem = getattr(cause, "strerror", None) or type(cause).__name__
            raise Interrupted(f"{self._name} did not answer ({problem})") from None


def _host(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_clean = re.fullmatch("[!-?A-~]+", url) and parts.port != 0  # ASCII, with no space or @
        if parts.scheme in ("http", "https") and parts.hostname and is_clean:
            return parts.netloc
    except ValueError:
        pass
    raise BadInput(f"{OAUTH}token.endpoint.url must be like https://login.example.com/token")


def oauth_tokens(given: dict[str, str]) -> Tokens:
    listed = [each.strip() for each in given.get(OAUTH + "extensions", "").split(",")]
    found = [EXTENSION.fullmatch(each) for each in listed if each]
    if not all(found):
        raise BadInput(f"{OAUTH}extensions must be like logicalCluster=lkc-1,identityPoolId=pool-2")
    return Tokens(TokenEndpoint(given).issue, {each[1]: each[2] for each in found if each})

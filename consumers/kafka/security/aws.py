"""Tokens for Amazon MSK's IAM login, from AWS's own signer."""

import os
import re

from streamnb.errors import BadInput

from ..port import Interrupted
from .names import AWS_REGION
from .tokens import Token, Tokens

IN_HOST = re.compile(r"\.kafka(?:-serverless)?\.([a-z0-9-]+)\.(?:amazonaws\.com|api\.aws)")


def aws_tokens(region: str | None, servers: str) -> Tokens:
    try:
        from aws_msk_iam_sasl_signer import MSKAuthTokenProvider  # type: ignore[import-untyped]
    except ImportError:
        raise BadInput(
            "sasl.mechanism=AWS_MSK_IAM needs AWS's signer: pip install 'streamnb[aws]'"
        ) from None
    in_host = IN_HOST.search(servers.lower())
    region = region or (in_host[1] if in_host else None)
    region = region or os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
    if not re.fullmatch("[a-z0-9-]+", region or ""):
        raise BadInput(f"sasl.mechanism=AWS_MSK_IAM needs {AWS_REGION}, such as eu-west-1: set it")

    def issue() -> Token:
        try:
            value, expires_ms = MSKAuthTokenProvider.generate_auth_token(region)
        # The signer has no errors of its own: with no credentials, it raises AttributeError. It may
        # pass, since a role's come over the network. Its words may quote a credential's source.
        except Exception as error:
            cause = "none found" if isinstance(error, AttributeError) else type(error).__name__
            raise Interrupted(
                f"there are no AWS credentials to sign the login with ({cause}): give the process "
                "a role, or set AWS_PROFILE or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
            ) from None
        return Token(value, expires_ms / 1000)

    return Tokens(issue)

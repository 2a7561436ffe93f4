"""What both clients say when a broker turns them away. The gap is for the client's own words."""

import re

LOGIN = (
    "Kafka refused the login: check sasl.username, sasl.password and sasl.mechanism, or what the "
    "broker expects of a token ({})"
)
ACL = "Kafka's ACLs lack a permission that docs/security.md lists ({})"
TLS = (
    "TLS with Kafka failed: check ssl.ca.location, the broker's host name and, if it asks for one, "
    "ssl.certificate.location ({})"
)


def is_distrust(text: str) -> bool:
    """Whether these are OpenSSL's words for a certificate that either side does not accept.

    Any other failure of a handshake may pass.
    """
    alerts = "(bad|unsupported) certificate|certificate|unknown ca"
    return bool(re.search(f"certificate verify failed|alert ({alerts})", text))

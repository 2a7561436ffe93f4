"""What both clients say when a broker turns them away. The gap is for the client's own words."""

import re

LOGIN = "Kafka refused the login: check sasl.username, sasl.password and sasl.mechanism ({})"
ACL = "Kafka's ACLs lack a permission that docs/operations.md lists ({})"
TLS = (
    "TLS with Kafka failed: check ssl.ca.location, the broker's host name and, if it asks for one, "
    "ssl.certificate.location ({})"
)


def is_alert(text: str) -> bool:
    """Whether these are OpenSSL's words for a broker that does not accept our certificate."""
    return bool(re.search("alert (bad certificate|certificate|unknown ca)", text))

"""An OAuth token endpoint on loopback, whose tokens a real broker can verify."""

import json
import ssl
import threading
import time
from base64 import b64decode, urlsafe_b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote_plus

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

CLIENT_ID, CLIENT_SECRET = "service", "oauth s3cret+%:/"
KEY = rsa.generate_private_key(65537, 2048)


def encoded(data):
    return urlsafe_b64encode(data).rstrip(b"=").decode()


def key_set():
    modulus = encoded(KEY.public_key().public_numbers().n.to_bytes(256))
    key = {"kty": "RSA", "kid": "1", "use": "sig", "alg": "RS256", "n": modulus, "e": "AQAB"}
    return json.dumps({"keys": [key]}).encode()


def signed(**claims):
    parts = {"alg": "RS256", "kid": "1"}, claims
    text = ".".join(encoded(json.dumps(part).encode()) for part in parts)
    return f"{text}.{encoded(KEY.sign(text.encode(), padding.PKCS1v15(), hashes.SHA256()))}"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        issuer = self.server
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        login = b64decode(self.headers["Authorization"].removeprefix("Basic ")).decode()
        issuer.forms.append(form)
        if issuer.answer:
            status, body = issuer.answer
        elif [*map(unquote_plus, login.split(":"))] != [CLIENT_ID, CLIENT_SECRET]:
            status, body = 401, json.dumps({"error": "invalid_client", "error_description": login})
        else:
            now = int(time.time()) + 1
            token = signed(sub=CLIENT_ID, aud=issuer.audience, iat=now, exp=now + issuer.lifetime)
            issuer.tokens.append(token)
            status, body = 200, json.dumps({"access_token": token, "expires_in": issuer.lifetime})
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class Issuer(ThreadingHTTPServer):
    """A context manager. `answer`, if set, is the status and the body of every response."""

    def __init__(self, certificate=None, lifetime=3600, audience="kafka"):
        super().__init__(("127.0.0.1", 0), Handler)
        self.lifetime, self.audience, self.answer = lifetime, audience, None
        self.forms, self.tokens = [], []
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' * bool(certificate)}://127.0.0.1:{self.server_port}/token"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def properties(self):
        return {
            "security.protocol": "SASL_PLAINTEXT",
            "sasl.mechanism": "OAUTHBEARER",
            "sasl.oauthbearer.token.endpoint.url": self.url,
            "sasl.oauthbearer.client.id": CLIENT_ID,
            "sasl.oauthbearer.client.secret": CLIENT_SECRET,
        }

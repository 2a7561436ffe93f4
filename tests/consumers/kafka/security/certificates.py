"""A certificate authority, and the files that servers and clients need of it."""

import trustme
from cryptography.hazmat.primitives import serialization

KEY_PASSWORD = "key-s3cret"


class Certificates:
    def __init__(self, folder):
        self.folder, self.authority = folder, trustme.CA()
        self.ca = self.write("ca.pem", self.authority.cert_pem.bytes())
        self.stranger = self.write("stranger.pem", trustme.CA().cert_pem.bytes())

    def write(self, name, data):
        (self.folder / name).write_bytes(data)
        return str(self.folder / name)

    def issue(self, name, host="127.0.0.1", password=None):
        """A key and its certificate in one file, as Java's PEM key stores have them."""
        issued = self.authority.issue_cert(host, common_name=name)
        key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
        lock = serialization.NoEncryption()
        if password:
            lock = serialization.BestAvailableEncryption(password.encode())
        pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, lock)
        return self.write(f"{name}.pem", pem + issued.cert_chain_pems[0].bytes())

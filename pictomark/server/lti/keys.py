"""Our own keys. Each platform has a set to itself, which goes when the platform is removed."""

import secrets
import time
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Self

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm
from pydantic import BaseModel, Field

ALGORITHM = "RS256"
KEY_BITS = 2_048
# Moodle refuses a token from its own future, and Canvas one that is five minutes old.
BACKDATED_SECONDS, VALID_SECONDS = 30, 240


class ToolKeys(BaseModel, frozen=True):
    public: dict[str, Any]  # A JSON Web Key.
    private: str = Field(repr=False)  # Another, as JSON.
    secret: str = Field(repr=False)  # For the tickets that only we read.

    @classmethod
    def generate(cls) -> Self:
        key = rsa.generate_private_key(65_537, KEY_BITS)
        numbers = RSAAlgorithm.to_jwk(key.public_key(), as_dict=True)
        public = {name: numbers[name] for name in ("kty", "n", "e")}
        public |= {"kid": secrets.token_hex(16), "alg": ALGORITHM, "use": "sig"}
        return cls(public=public, private=RSAAlgorithm.to_jwk(key), secret=secrets.token_hex(32))

    def sign(self, claims: Mapping[str, Any]) -> str:
        """A message for the platform."""
        now = int(time.time())
        times = {"iat": now - BACKDATED_SECONDS, "exp": now + VALID_SECONDS}
        headers = {"kid": self.public["kid"]}
        return jwt.encode({**claims, **times}, _loaded(self.private), ALGORITHM, headers)


@lru_cache(256)
def _loaded(private: str) -> jwt.PyJWK:
    """Loading checks the primes, which takes far longer than signing."""
    return jwt.PyJWK.from_json(private, ALGORITHM)

"""Platforms' public keys, fetched from their registered addresses and kept for a while."""

import json
import math
import time
from threading import Lock

import jwt
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey

from pictomark.errors import ServiceError
from pictomark.server.lti.keys import ALGORITHM, KEY_BITS
from pictomark.server.outgoing import request

KEPT_SECONDS = 3_600
PAUSE_SECONDS = 5  # Anyone can name an unknown key, and mustn't make us flood the platform.


class _KeySet:
    def __init__(self, address: str) -> None:
        self._address, self._lock = address, Lock()
        self._keys: dict[str | None, jwt.Key] = {}
        self._asked_at = self._fetched_at = -math.inf
        self._problem: str | None = None

    def key(self, name: str | None) -> jwt.Key | None:
        if self._lacks(name):
            with self._lock:  # A whole class launches at once, and one request serves them all.
                if self._lacks(name) and time.monotonic() >= self._asked_at + PAUSE_SECONDS:
                    self._refresh()
        if self._problem and self._lacks(name):
            raise ServiceError(f"Can't read an LTI platform's keys: {self._problem}")
        return self._keys.get(name)

    def _lacks(self, name: str | None) -> bool:
        return name not in self._keys or time.monotonic() > self._fetched_at + KEPT_SECONDS

    def _refresh(self) -> None:
        try:
            self._keys = _fetch(self._address)
            self._fetched_at, self._problem = time.monotonic(), None
        except ServiceError as error:
            self._problem = str(error)
        self._asked_at = time.monotonic()


_KEY_SETS: dict[str, _KeySet] = {}


def platform_key(address: str, name: str | None) -> jwt.Key | None:
    return _KEY_SETS.setdefault(address, _KeySet(address)).key(name)


def _fetch(address: str) -> dict[str | None, jwt.Key]:
    reply = request("GET", address, {"Accept": "application/json"})
    if not reply.ok:
        raise ServiceError(f"HTTP {reply.status}. Check its --keys-url.")
    try:
        return {
            each.key_id: jwt.Key.load(each.key, ALGORITHM)
            for each in jwt.PyJWKSet.from_dict(json.loads(reply.body)).keys
            if isinstance(each.key, RSAPublicKey) and each.key.key_size >= KEY_BITS
        }
    except (jwt.PyJWTError, ValueError, TypeError, AttributeError):
        raise ServiceError("The reply isn't a key set. Check its --keys-url.") from None

"""Request ids, which make a write safe to send twice."""

import hashlib
from typing import Any, Self

import msgspec

from shared.errors import AlreadyExists
from shared.limits import checked_id


class Request(msgspec.Struct, frozen=True):
    id: str
    fingerprint: str

    @classmethod
    def of(cls, request_id: str, *content: Any) -> Self | None:
        """None if the caller gave no id."""
        if not request_id:
            return None
        digest = hashlib.blake2b(msgspec.json.encode(content), digest_size=8)
        return cls(checked_id("request_id", request_id), digest.hexdigest())

    def check_repeat_of(self, fingerprint: str) -> None:
        if fingerprint != self.fingerprint:
            raise AlreadyExists(f"The request id {self.id!r} was already used for another request.")

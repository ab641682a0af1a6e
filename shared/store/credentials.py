"""The form of learner tokens and course keys: a prefix, the names of what they open, and a secret."""

import base64
import hashlib
import secrets

import msgspec


def new_credential(prefix: str, *names: str) -> str:
    encoded = base64.urlsafe_b64encode(msgspec.msgpack.encode(names)).decode().rstrip("=")
    return f"{prefix}{encoded}.{secrets.token_urlsafe(24)}"


def claimed_names(credential: str, prefix: str) -> tuple[str, ...]:
    """What a credential says it opens, which tells where to look for its digest. Empty if it is malformed."""
    try:
        encoded = base64.urlsafe_b64decode(credential.removeprefix(prefix).partition(".")[0] + "==")
        return msgspec.msgpack.decode(encoded, type=tuple[str, ...])
    except (ValueError, msgspec.DecodeError):
        return ()


def digest(credential: str) -> str:
    """All that is stored of a credential."""
    return hashlib.sha256(credential.encode()).hexdigest()

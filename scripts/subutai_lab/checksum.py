"""The checksum in a stored run, which shows whether the file was edited since."""

import hashlib
import json

from .files import JsonObject

_MEMBER = "checksum"


def _checksum(key: str, content: JsonObject) -> str:
    # The key counts, so that one run's file cannot stand in for another's. The layout does not.
    return hashlib.sha256(json.dumps([key, content], sort_keys=True).encode()).hexdigest()


def with_checksum(key: str, text: bytes) -> bytes:
    """Adds it as the object's last member, so that it is written in one step with the rest."""
    member = f',\n  "{_MEMBER}": "{_checksum(key, json.loads(text))}"\n}}\n'
    return text.rstrip().removesuffix(b"}").rstrip() + member.encode()


def has_checksum(stored: JsonObject) -> bool:
    """The files of release 0.1.0 have none."""
    return _MEMBER in stored


def without_checksum(stored: JsonObject) -> JsonObject:
    return {name: value for name, value in stored.items() if name != _MEMBER}


def was_edited(key: str, stored: JsonObject) -> bool:
    return has_checksum(stored) and stored[_MEMBER] != _checksum(key, without_checksum(stored))

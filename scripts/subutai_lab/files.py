"""Reading JSON that people write, and writing files that are whole or absent."""

import hashlib
import json
import math
import os
import re
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from .errors import InputError, LabError

StrPath = str | os.PathLike[str]
JsonObject = dict[str, Any]

MAX_JSON_BYTES = 1 << 30
STRING_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\])*"|//[^\n]*|/\*.*?\*/', re.DOTALL)


def _blank_comment(match: re.Match[str]) -> str:
    return match[0] if match[0].startswith('"') else re.sub(r"[^\n]", " ", match[0])


def _without_repeats(pairs: list[tuple[str, Any]]) -> JsonObject:
    members: JsonObject = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"the key '{key}' appears twice in one object")
        members[key] = value
    return members


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number


def parse_json(text: str) -> Any:
    """Strict JSON: no repeated keys, no NaN. Raises ValueError."""
    return json.loads(
        text, object_pairs_hook=_without_repeats, parse_float=_finite, parse_constant=_finite
    )


def _read_text(path: StrPath) -> str:
    """In whichever Unicode encoding the file has, and with LF at the end of each line."""
    if Path(path).stat().st_size > MAX_JSON_BYTES:
        raise InputError(f"{path}: larger than {MAX_JSON_BYTES >> 20} MiB")
    data = Path(path).read_bytes()
    return data.decode(json.detect_encoding(data)).replace("\r\n", "\n").replace("\r", "\n")


def _found_at(error: json.JSONDecodeError) -> str:
    letter = error.doc[error.pos : error.pos + 1]
    return repr(letter) if letter else "the end of the file"  # repr() spells out an invisible one.


def read_json(path: StrPath) -> JsonObject:
    """The object in a JSON file, which may have comments."""
    try:
        content = parse_json(STRING_OR_COMMENT.sub(_blank_comment, _read_text(path)))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: expected JSON in UTF-8 or UTF-16, found other bytes") from None
    except json.JSONDecodeError as error:
        place = f"{path}:{error.lineno}:{error.colno}"
        raise InputError(f"{place}: not JSON: {error.msg}; found {_found_at(error)}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected a JSON object, found {excerpt(content)}")
    return content


def excerpt(value: object) -> str:
    text = json.dumps(value, default=str, ensure_ascii=False)
    return text if len(text) <= 60 else text[:57] + "..."


def check_format(content: JsonObject, expected: str, path: StrPath) -> None:
    """Refuses a file of another kind, or of a version later than `expected`."""
    found = content.get("format", expected)
    if found != expected:
        later = re.fullmatch(rf"{re.escape(expected.split()[0])} \d+", str(found))
        hint = "; a later release may have written it" if later else ""
        raise InputError(f'{path}: format: found {excerpt(found)}, expected "{expected}"{hint}')


def write_whole(path: Path, content: str | bytes) -> None:
    """Replaces a file in one step, so that a kill leaves the old content or the new."""
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.draft")
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        # A pipe or a device cannot be replaced, nor a file that the shell has open as /dev/stdout.
        if path.parent in (Path("/dev"), Path("/dev/fd")) or (path.exists() and not path.is_file()):
            with path.open("ab") as stream:
                stream.write(data)
            return
        try:
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise LabError(f"cannot write {path}: {error.strerror}") from None


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path}: {error.strerror}") from None


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


@dataclass(frozen=True)
class HashedFile:
    """A file with the hash of its content, which can tell later whether that still holds."""

    path: Path
    digest: str
    stamp: tuple[int, int]

    @classmethod
    def of(cls, path: StrPath) -> Self:
        file = Path(path).absolute()
        try:
            if file.exists() and not file.is_file():
                raise InputError(f"cannot read {path}: it is not a regular file")
            stamp = _stamp(file)
            with file.open("rb") as stream:
                return cls(file, hashlib.file_digest(stream, "sha256").hexdigest(), stamp)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        except ValueError as error:
            raise InputError(f"cannot read {excerpt(str(path))}: {error}") from None

    def ensure_unchanged(self) -> None:
        """Keeps a result from being stored under the hash of content that did not make it."""
        if self.path.exists() and _stamp(self.path) == self.stamp:
            return
        if not self.path.exists() or HashedFile.of(self.path).digest != self.digest:
            raise LabError(f"{self.path} changed while it was in use; start again")

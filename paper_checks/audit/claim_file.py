"""A user's claims, from a TOML file."""

from pathlib import Path
from typing import Any

from ...numerics.files.toml_files import HEADER_KEYS, read_toml
from ...theory import Evidence, InputError
from ...theory.errors import quoted, unknown
from ...theory.exact.inputs import choice
from ..entries.entry import Entry, Typed

MAX_MEGABYTES, MAX_CLAIMS = 5, 2000
_SHARED = ("on", "channel", "as", "assume", "expect")


def read_claims(path: Path) -> list[Entry]:
    """Read a file of claims. Keys above the first [[claim]] apply to every claim."""
    document = read_toml(path, MAX_MEGABYTES)
    shared = _keys(document, (*_SHARED, *HEADER_KEYS, "claim"), f"in {quoted(path)}")
    claims = shared.pop("claim", [])
    claims = [claims] if isinstance(claims, dict) else claims
    if not (isinstance(claims, list) and 1 <= len(claims) <= MAX_CLAIMS):
        raise InputError(f"{quoted(path)} needs from 1 to {MAX_CLAIMS:,} [[claim]] tables")
    entries: dict[str, Entry] = {}
    for number, claim in enumerate(claims, 1):
        where = f"in claim {number} of {quoted(path)}"
        own = _keys(claim, (*_SHARED, "id", "label", "statement"), where)
        entry = _entry(shared | {"id": str(number)} | own, where)
        if entries.setdefault(entry.id, entry) is not entry:
            raise InputError(f"the id {quoted(entry.id)} {where} is already taken")
    return list(entries.values())


def _keys(table: Any, allowed: tuple[str, ...], where: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError(f"expected a [[claim]] table {where}")
    found = {key.lower().replace("claims", "claim"): value for key, value in table.items()}
    if len(found) < len(table):
        raise InputError(f"a key is given twice {where}")
    if strange := [key for key in found if key not in allowed]:
        raise unknown(f"key {where}:", strange[0], allowed)
    return found


def _entry(keys: dict[str, Any], where: str) -> Entry:
    if type(keys["id"]) is int and abs(keys["id"]) < 2**63:
        keys["id"] = str(keys["id"])
    for key, value in keys.items():
        listed = isinstance(value, list) and value and key in ("on", "channel", "assume")
        if not all(isinstance(part, str) for part in (value if listed else [value])):
            raise InputError(f"{key} must be text in quotes {where}")
        if listed:
            keys[key] = ", ".join(value) if key == "assume" else tuple(value)
    if "statement" not in keys:
        raise InputError(f"there is no statement {where}")
    statement, assume = keys["statement"], keys.get("assume", "")
    on, channel, variable = (keys.get(key) or None for key in ("on", "channel", "as"))
    expected = choice(keys.get("expect", "proved"), f"expect {where}", list(map(str, Evidence)))
    typed = Typed(statement, "", on, channel, variable, assume)
    name = str(keys["id"])
    return Entry(name, keys.get("label", name), statement, assume, typed, expected)

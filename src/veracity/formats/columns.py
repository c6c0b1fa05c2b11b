"""Which column plays which role, by its common names or by the user's choice."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from veracity.records.errors import InputError

Roles = Mapping[str, Sequence[str]]  # for each role, its usual column names, likeliest first

OPTION = "--{role}-column"
_LISTED = 30


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """The same for "Claim ID", "claim_id" and "claimId"."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def names_for(role: str, roles: Roles, chosen: Mapping[str, str]) -> Sequence[str]:
    return [chosen[role]] if role in chosen else roles[role]


def find_columns(
    found: Iterable[str],
    roles: Roles,
    chosen: Mapping[str, str] = {},
    required: Collection[str] = (),
    where: object = "The table",
    option: str = OPTION,
) -> dict[str, str]:
    """The column of each role that has one. A role that is required, or chosen by the user, must have one."""
    if unknown := chosen.keys() - roles.keys():
        raise InputError(f"{min(unknown)!r} is not a role that a column can have. The roles are: {', '.join(roles)}.")
    found = list(found)
    columns: dict[str, str] = {}
    for role in sorted(roles, key=lambda role: role not in chosen):
        names = names_for(role, roles, chosen)
        free = [column for column in found if role in chosen or column not in columns.values()]
        if (column := first_named(free, names)) is not None:
            columns[role] = column
        elif role in chosen or role in required:
            missing = f"column named {chosen[role]!r}" if role in chosen else f"{role} column"
            raise no_column(where, missing, found, f"Name one with {option.format(role=role)}.")
    return columns


def no_column(where: object, missing: str, found: Sequence[str], remedy: str) -> InputError:
    return InputError(f"{where} has no {missing}. Its columns are: {listed(found)}. {remedy}")


def listed(names: Collection[str], most: int = _LISTED, longest: int = 60) -> str:
    return ", ".join(repr(name[:longest]) for name in islice(names, most)) + ", ..." * (len(names) > most)


def first_named(columns: Sequence[str], names: Sequence[str]) -> str | None:
    by_plain_name = {plain_name(column): column for column in reversed(columns)}
    for name in names:
        if name in columns:
            return name
        if plain_name(name) in by_plain_name:
            return by_plain_name[plain_name(name)]
    return None

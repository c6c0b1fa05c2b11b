"""What the columns of a thread are called, and the accounts that they describe."""

import math
import re
from functools import lru_cache
from typing import Any

import msgspec

from veracity.formats.amounts import read_amount
from veracity.formats.cells import cell_string, is_rounded
from veracity.formats.columns import Roles, find_columns
from veracity.records.posts import Author
from veracity.records.rows import Row

PARENTS = (
    *("parent id", "in reply to status id str", "in reply to status id", "in reply to tweet id", "in reply to id"),
    *("reply to id", "reply to message id", "reply to msg id", "parent comment id", "parent post id"),
    *("parent tweet id", "parent message id", "parent", "in reply to", "reply to"),
)
THREADS = (
    *("thread id", "conversation id", "conversation id str", "root id", "link id", "submission id"),
    *("source tweet id", "post id"),
)
AUTHORS = ("author id", "user id", "author", "user", "username", "screen name", "author name", "handle", "account")
STANDING: Roles = {
    role: [f"{owner}{name}" for name in names for owner in ("", "author ", "user ")]
    for role, names in {
        "followers": ("followers", "followers count", "follower count"),
        "following": ("following count", "friends count", "follows count", "following", "friends"),
        "verified": ("verified", "is verified"),
        "age_days": ("age days", "account age days"),
    }.items()
}
_ACCOUNT: Roles = {"id": ("id str", "id", *AUTHORS, "name"), **STANDING}
_OWN_FIELDS = frozenset(Author.__struct_fields__)
_SHORTENED = re.compile(r"\d[.,]\d+e\+\d\d", re.IGNORECASE)
_DRESSED = re.compile(r"t[13]_(\w+)|(-?\d+)[.,]0+")  # as Reddit links to an id; as pandas writes one beside gaps
_THOUSANDS = re.compile(r"(?<=\d)[.,\s'’](?=\d{3}\b)")  # in a count, 1.200 cannot be a fraction
_ANSWERS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def is_spoilt(value: Any) -> bool:
    """Whether a spreadsheet took an id for a number and dropped its last digits."""
    return is_rounded(value) or (isinstance(value, str) and bool(_SHORTENED.fullmatch(value.strip())))


def id_key(name: str) -> str:
    """The same for all the ways in which one column refers to an id in another."""
    return found[1] or found[2] if (found := _DRESSED.fullmatch(name)) else name


def read_author(value: Any) -> Author | None:
    """From an object that describes an account, or from its name alone."""
    if not isinstance(value, dict):
        return value if value is None or isinstance(value, Author) else account({"id": value}, {"id": "id"})
    if value and _OWN_FIELDS.issuperset(value):
        try:
            author = msgspec.convert(value, Author)  # much quicker, and a data set has an account for each reply
            if (author.followers or 0) >= 0 and (author.following or 0) >= 0 and 0 <= (author.age_days or 0) < math.inf:
                return author
        except msgspec.ValidationError:
            pass
    return account(value, _account_fields(tuple(value)))


def account(row: Row, columns: dict[str, str]) -> Author | None:
    """`columns` names the row's field for each of an Author's. What cannot be read is unknown."""
    cells = {role: cell for role, column in columns.items() if (cell := cell_string(row.get(column)))}
    if not cells:
        return None
    followers, following = (_size(_THOUSANDS.sub("", cells.get(role, ""))) for role in ("followers", "following"))
    return Author(
        cells.get("id"),
        None if followers is None else round(followers),
        None if following is None else round(following),
        _ANSWERS.get(cells.get("verified", "").lower()),
        _size(cells.get("age_days")),
    )


def _size(cell: str | None) -> float | None:
    number = amount(cell)
    return None if number is None or number < 0 else number  # -1 is a common way to write "unknown"


def amount(value: Any) -> float | None:
    if type(value) in (int, float):
        return float(value) if abs(value) < 1e300 and math.isfinite(value) else None
    return None if value is None else read_amount(" ".join(cell_string(value).split()), decimal_comma=False)


@lru_cache(maxsize=256)
def _account_fields(names: tuple[Any, ...]) -> dict[str, str]:
    return find_columns([name for name in names if isinstance(name, str)], _ACCOUNT)

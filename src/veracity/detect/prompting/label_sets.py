"""The labels that a language model chooses from, with their definitions: ready ones, or the user's own."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Any

from veracity.detect.prompting.choices import Label
from veracity.formats.cells import cell_text
from veracity.formats.columns import listed
from veracity.formats.files import ending
from veracity.formats.labels import label_key
from veracity.formats.tables import TABLE_ENDINGS, read_roles
from veracity.records.errors import InputError
from veracity.records.rows import Failure

LabelSource = str | os.PathLike[str] | Sequence[str] | Mapping[str, str]
_Listed = list[tuple[str, str]]  # each name, with its definition or ""

MOST_LABELS = 100
_ROLES = {
    "label": ("label", "labels", "class", "category", "name", "标签", "类别"),
    "definition": ("definition", "definitions", "description", "meaning", "explanation", "定义", "说明", "描述"),
}
_SPELLINGS = {
    label_key(spelling): label_key(name)
    for name, spellings in {
        "real": "real news, 真, 真实, 真新闻",
        "fake": "fake news, 假, 虚假, 假新闻",
        "rumour": "rumor, rumours, rumors, 谣言",
        "non-rumour": "non-rumor, non-rumours, non-rumors, 非谣言",
        "misinformation": "misinfo",
        "true": "true content",
        "satire": "satire/parody",
        "misleading": "misleading content",
        "imposter": "impostor, imposter content",
    }.items()
    for spelling in spellings.split(",")
}
# "real" beside "generated" is not about accuracy, but these mean the same beside any label.
_UNAMBIGUOUS = ("misinformation", "rumour", "satire", "misleading", "other")
_MEANINGLESS = re.compile(r"(label|class|category)?([\W\d_]*|[a-z]\d*)|yes|no|是|否")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_OPTION = "--labels (for train, --definitions)"
_COMMA = re.compile("[,，、]")


def ready_sets() -> Mapping[str, tuple[str, ...]]:
    return {name: tuple(labels) for name, labels in _ready()["sets"].items()}


def read_labels(source: LabelSource, language: str) -> tuple[Label, ...]:
    """In the order listed."""
    return _labels(_listed(source), language)


def define(names: Sequence[str], source: LabelSource | None, language: str) -> tuple[Label, ...]:
    """The labels of training data, in their order and spelling, as `source` or else a ready set defines them."""
    keys = list(map(meaning_key, names))
    definitions = dict.fromkeys(keys, "")
    if source is not None:
        given = _listed(source)
        _check([name for name, _ in given])
        definitions = {meaning_key(name): definition for name, definition in given}
        if definitions.keys() != set(keys):
            raise InputError(
                f"{_OPTION} has {listed([name for name, _ in given])}, but the examples have {listed(names)}. "
                "They must be the same."
            )
    labels = _labels([(_line(name), definitions[key]) for name, key in zip(names, keys, strict=True)], language)
    return tuple(replace(label, name=name) for label, name in zip(labels, names, strict=True))


def _listed(source: LabelSource) -> _Listed:
    if isinstance(source, Mapping):
        return [(_line(name), _line(definition)) for name, definition in source.items()]
    if isinstance(source, os.PathLike) or (isinstance(source, str) and ending(Path(source)) in TABLE_ENDINGS):
        return _from_table(Path(source))
    names = _names(source) if isinstance(source, str) else source
    return [(_line(name), "") for name in names]


def _names(typed: str) -> Sequence[str]:
    if _COMMA.search(typed):
        return _COMMA.split(typed)
    if names := ready_sets().get(meaning_key(typed)):
        return names
    raise InputError(
        f"{_OPTION} takes a ready set ({', '.join(ready_sets())}), two or more names with commas between, or a table "
        f"of labels and definitions ({', '.join(TABLE_ENDINGS)}), not {typed[:200]!r}."
    )


def _from_table(path: Path) -> _Listed:
    found = []
    for row in islice(read_roles(path, _ROLES, required=_ROLES, option='the header "{role}"'), MOST_LABELS + 1):
        if isinstance(row, Failure):
            raise InputError(f"{path}: {row.failure}")
        found.append((_line(row["label"]), _line(row["definition"])))
    return found


def _line(value: Any) -> str:
    """On one line, as it has to stand in a prompt's list of labels."""
    line = " ".join(cell_text(value).split())
    if control := _CONTROL.search(line):
        raise InputError(f"The label or definition {line[:60]!r} holds the control character {control[0]!r}.")
    return line


def meaning_key(name: str) -> str:
    """Like `label_key`, and also the same for "rumor", "rumours" and "谣言"."""
    return _SPELLINGS.get(key := label_key(name), key)


def _check(names: Sequence[str]) -> None:
    if not 2 <= len(names) <= MOST_LABELS:
        found = f"there are more than {MOST_LABELS}" if names[2:] else f"there is {listed(names) or 'none'}"
        raise InputError(f"A language model chooses from 2 to {MOST_LABELS} labels, but {found}.")
    seen: dict[str, str] = {}
    for number, name in enumerate(names, 1):
        if not (key := meaning_key(name)):
            raise InputError(f"Label {number} of {len(names)} has no name.")
        if key in seen:
            raise InputError(f"{listed([seen[key], name])}: these are the same label. Keep one.")
        seen[key] = name


def _labels(given: _Listed, language: str) -> tuple[Label, ...]:
    _check([name for name, _ in given])
    known = _known({meaning_key(name) for name, _ in given})
    if vague := [name for name, definition in given if not definition and _MEANINGLESS.fullmatch(meaning_key(name))]:
        raise InputError(
            f"A language model cannot know what is meant by {listed(vague)}. "
            f"Give {_OPTION} a table with the columns label and definition."
        )
    # A prompt should not mix translated labels with others, nor translate a label that the user has redefined.
    translate = all(meaning_key(name) in known and name.isascii() and not definition for name, definition in given)
    labels = []
    for name, definition in given:
        ready = known.get(meaning_key(name), {})
        word = ready["word"].get(language, name) if translate else name
        labels.append(Label(name, word, definition or ready.get(language, "")))
    return tuple(labels)


def _known(keys: set[str]) -> dict[str, Any]:
    """The entries of labels.toml that are safe to use among these labels."""
    sets = {
        name: {meaning_key(label): entry for label, entry in labels.items()}
        for name, labels in _ready()["sets"].items()
    }
    for entries in sets.values():
        if entries.keys() == keys:
            return entries
    # Twitter15's labels have their meaning only as a set: its "true" is a kind of rumour.
    mixable: dict[str, Any] = sets["news"] | sets["rumour"] | sets["reddit"] | _ready()["extras"]
    return mixable if keys <= mixable.keys() else {key: mixable[key] for key in _UNAMBIGUOUS}


@cache
def _ready() -> dict[str, Any]:
    return tomllib.loads((files("veracity.detect.prompting") / "templates" / "labels.toml").read_text("utf-8"))

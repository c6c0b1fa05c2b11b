"""Labels from the names of files, sheets or folders that hold one class each."""

import calendar
import re
from collections.abc import Sequence

import regex

from veracity.formats.labels import plain_label

_QUALIFIER = r"non|not|no|mostly|half|barely|partly|partially|pants[ _-]on|pants"
_WORD = regex.compile(rf"(?:(?:{_QUALIFIER})[ _-]+(?=\p{{L}}))?[\p{{L}}\p{{M}}]+")
_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CLASS = re.compile(
    rf"(?:(?:{_QUALIFIER}|un|in)[ _-]*)?(?:fake|real|true|false|[md]isinfo(?:rmation)?|rumou?r|hoax|satire|misleading"
    r"|legit(?:imate)?|genuine|reliable|credible|verified|correct|propaganda|clickbait|spam|ham|fire)(?:e?s|news)?"
)
_CALENDAR = (*calendar.month_name, *calendar.month_abbr, *calendar.day_name, *calendar.day_abbr, "sept")
# Words that tell the pieces of a collection apart without saying what is in them.
_PIECE = frozenset(
    """train training trainset test testing testset dev devset development val valid validate validation eval evaluation
    holdout heldout split fold part pt batch chunk shard sheet tabelle feuil hoja page file copy of and final draft old
    new latest backup extra more rest first second third last one two three version sample export data dataset set all
    labelled labeled unlabelled unlabeled day week month year today yesterday morning evening am pm st nd rd th csv
    """.split()
) | {name.lower() for name in _CALENDAR}


def class_word(name: str) -> str | None:
    """The one word in a name that is a usual class, such as "fake" in "politifact_fake"."""
    found = [word for word in _words(name) if _CLASS.fullmatch(word)]
    return found[0] if len(found) == 1 else None


def usual_classes(names: Sequence[str]) -> list[str] | None:
    """A class for each name, if each holds a word such as "fake" or "real" that the others do not share."""
    parts = _own_words(names)
    classes = [class_word(" ".join(words)) or "" for words in parts]
    if not all(classes):
        return None
    sources: dict[tuple[str, ...], set[str]] = {}
    for words, name in zip(parts, classes, strict=True):
        sources.setdefault(tuple(word for word in words if word != name), set()).add(name)
    # Other words are a source, as in politifact_fake and politifact_real, or part of the class, as in false_context.
    crossed = any(len(seen) > 1 for seen in sources.values())
    distinct = len(set(classes)) == len(set(map(tuple, parts)))
    return classes if crossed or distinct else [" ".join(words) for words in parts]


def any_classes(names: Sequence[str]) -> list[str] | None:
    """What sets each name apart, unless that is only a split, a number or a date, or all name one usual class."""
    classes = [" ".join(words) for words in _own_words(names)]
    shared = set(map(class_word, names))
    one_class = len(shared) == 1 and None not in shared
    # Random strings, as in the names of shards, fall apart into several short words.
    wordy = all(not re.search(r"[^\W\d_]\d+[^\W\d_]", name) for name in names)
    return classes if all(classes) and wordy and not one_class else None


def _words(name: str) -> list[str]:
    words = _WORD.findall(plain_label(_CAMEL_JOINT.sub(" ", name)))
    return [word for word in words if word not in _PIECE and not (len(word) == 1 and word.isascii())]


def _own_words(names: Sequence[str]) -> list[list[str]]:
    parts = list(map(_words, names))
    common = set(parts[0]).intersection(*parts)
    return [[word for word in words if word not in common] for words in parts]

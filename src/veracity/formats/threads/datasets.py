"""The folders of PHEME, and of Twitter15 and Twitter16, as they are distributed."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from veracity.formats.files import read_bytes, text_lines
from veracity.formats.label_file import read_label_file
from veracity.formats.post_table import Entry, PostTable
from veracity.formats.threads.assembly import Thread, arrange
from veracity.formats.threads.exports import COLUMNS, thread_row
from veracity.formats.threads.messages import Message
from veracity.formats.threads.platforms.x import tweet_messages
from veracity.records.errors import InputError
from veracity.records.posts import Author, Reply
from veracity.records.rows import Failure

_SOURCE_FOLDERS = ("source-tweet", "source-tweets")
_TWEET_FOLDERS = (*_SOURCE_FOLDERS, "reactions")
_CLASSES = {"rumours": "rumour", "non-rumours": "non-rumour"}

_TEXTS, _LABELS, _TREES = "source_tweets.txt", "label.txt", "tree"
_NODE = r"\[\s*'([^']*)',\s*'([^']*)',\s*'(-?\d+(?:\.\d+)?|None)'\s*\]"  # an account, a tweet, minutes
_EDGE = re.compile(rf"\s*{_NODE}->{_NODE}\s*")


def dataset_of(file: Path) -> Path | None:
    """The folder of the data set that a file is part of: for PHEME, that of its event."""
    file = file.absolute()
    if file.parent.name in _TWEET_FOLDERS and file.suffix == ".json":
        thread = file.parent.parent
        if thread.parent.name in _CLASSES:
            return thread.parent.parent
        return thread.parent if any((thread / name).is_dir() for name in _SOURCE_FOLDERS) else None
    folder = file.parent.parent if file.parent.name == _TREES else file.parent
    if file.name in (_TEXTS, _LABELS) or (folder != file.parent and file.suffix == ".txt"):
        whole = (folder / _TEXTS).is_file() and ((folder / _LABELS).is_file() or (folder / _TREES).is_dir())
        return folder if whole else None
    return None


def dataset_files(files: Sequence[Path]) -> list[Path]:
    """The files, with the rest of a Twitter15 folder, and without what lies beside the tweets of a PHEME thread."""
    threads = {file.parent.parent for file in files if file.parent.name in _SOURCE_FOLDERS}

    @cache
    def in_thread(folder: Path) -> bool:
        return folder in threads or not threads.isdisjoint(folder.parents)

    kept = [file for file in files if file.parent.name in _TWEET_FOLDERS or not (threads and in_thread(file.parent))]
    for folder in [file.parent for file in files if file.name in (_TEXTS, _LABELS) and dataset_of(file)]:
        parts = (folder / _TEXTS, folder / _LABELS, *sorted((folder / _TREES).glob("[!.]*.txt")))
        kept += [part for part in parts if part.is_file()]
    return list(dict.fromkeys(kept))


def dataset_table(folder: Path, files: Sequence[Path]) -> PostTable:
    pheme = files[0].suffix == ".json"
    table = PostTable(str(folder), _pheme(folder, files) if pheme else _twitter15(folder, files), folder, fragment=True)
    table.columns = [*COLUMNS, "label", *["event"] * pheme]
    table.notes.append(f"Read as {'PHEME' if pheme else 'Twitter15 or Twitter16, whose replies have no text'}.")
    return table


def _pheme(event: Path, files: Sequence[Path]) -> Iterator[Entry]:
    threads: dict[Path, list[Path]] = {}
    for file in files:
        threads.setdefault(file.absolute().parent.parent, []).append(file)
    for folder, parts in threads.items():
        try:
            sources = [_tweet(file) for file in parts if file.parent.name in _SOURCE_FOLDERS]
            source = sources[0] if sources else Message(folder.name)
            reactions = [_tweet(file) for file in parts if file.parent.name not in _SOURCE_FOLDERS]
        except InputError as error:
            yield Failure(folder.name, str(error))
            continue
        cells = {"event": event.name.removesuffix("-all-rnr-threads")}
        cells |= {"label": _CLASSES[folder.parent.name]} if folder.parent.name in _CLASSES else {}
        yield thread_row(Thread(source, arrange(source.id, source.time, [*sources[1:], *reactions])), cells)


def _tweet(file: Path) -> Message:
    try:
        tweet = json.loads(read_bytes(file))
        if isinstance(tweet, dict):
            return next(tweet_messages(tweet))
    except (ValueError, RecursionError, InputError) as error:
        raise InputError(f"{file} cannot be read as a tweet: {str(error).rstrip('.')}.") from None
    raise InputError(f"{file} does not hold a tweet.")


def _twitter15(folder: Path, files: Sequence[Path]) -> Iterator[Entry]:
    labels = read_label_file(folder / _LABELS).rows if (folder / _LABELS).is_file() else {}
    trees = {file.stem: file for file in files if file.parent.name == _TREES}
    lines = (line.split(maxsplit=1) for line in text_lines(folder / _TEXTS))
    texts = {name: "".join(text).strip() for name, *text in lines}
    whole = any(file.name == _TEXTS for file in files)
    for name in {**texts, **labels, **trees} if whole else trees:
        try:
            author, replies = _tree(trees[name]) if name in trees else (None, ())
        except InputError as error:
            yield Failure(name, str(error))
            continue
        source = Message(name, text=texts.get(name, ""), author=author)
        yield thread_row(Thread(source, replies), {"label": labels.get(name, ("",))[0]} if labels else {})


def _tree(file: Path) -> tuple[Author | None, tuple[Reply, ...]]:
    """A share has the id of the tweet that it shares, so a node is known by all three of its parts."""

    def message(user: str, tweet: str, minutes: str, parent: str | None = None) -> Message:
        time = None if minutes == "None" else round(60 * float(minutes), 3)
        return Message(f"{tweet}/{user}/{minutes}", parent, "", time, Author(user))

    root, messages, parents = None, [], {}
    for line in read_bytes(file).decode(errors="replace").splitlines():
        if not (edge := _EDGE.fullmatch(line)):
            if line.strip():
                raise InputError(f"{file} has a line that is not an edge of a tree: {line[:80]!r}.")
        elif edge[1] == "ROOT":
            root = root or message(*edge.group(4, 5, 6))
        else:
            if (above := edge.group(1, 2, 3)) not in parents:
                parents[above] = message(*above)
            messages.append(message(edge[4], edge[5], edge[6], parents[above].id))
    root = root or next(iter(parents.values()), Message(""))
    return root.author, arrange(root.id, root.time, [*messages, *parents.values()])

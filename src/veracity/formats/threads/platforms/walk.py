"""From one record of an export to its messages, however deep they lie."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from veracity.formats.cells import cell_text
from veracity.formats.columns import first_named
from veracity.formats.post_table import POST_ROLES
from veracity.formats.threads.messages import Message
from veracity.formats.threads.platforms.nodes import Unpack
from veracity.records.errors import InputError
from veracity.records.rows import Failure, Row


def walk(
    record: Any,
    unpack: Unpack,
    name: str,
    labels: dict[str, str],
    seen: Callable[[Row], object] = lambda node: None,
) -> Iterator[Message | Failure]:
    """A broken node fails alone, under `name` if it has no id. The labels that a user added go into `labels`.

    `seen` is given a message's own object just before the message comes.
    """
    waiting = [(record, "")]
    while waiting:
        node, thread_label = waiting.pop()
        if isinstance(node, list):
            waiting += [(item, thread_label) for item in reversed(node)]
        elif not isinstance(node, dict):
            yield Failure(name, f"Expected an object with named fields, but found {node!r:.40}.")
        else:
            try:
                label, parts = _label(node), list(unpack(node))
            except (InputError, ValueError) as error:
                own = node.get("id_str") or node.get("id")
                yield Failure(str(own) if isinstance(own, str | int) else name, f"Record {name}: {error}")
                continue
            for part in parts:
                if isinstance(part, Message):
                    if label:
                        labels[part.id] = label
                    elif thread_label and (root := part.root if part.parent else part.id):
                        labels.setdefault(root, thread_label)
                    seen(node if part is parts[0] else {})
                    label = ""
                    yield part
            waiting += [(part, label or thread_label) for part in reversed(parts) if not isinstance(part, Message)]


def _label(node: Row) -> str:
    value = node.get(_label_field(tuple(node)))
    return "" if isinstance(value, list | dict) else cell_text(value).strip()  # a list is Bluesky's moderation


@lru_cache(maxsize=1024)
def _label_field(fields: tuple[Any, ...]) -> str:
    return first_named([field for field in fields if isinstance(field, str)], POST_ROLES["label"]) or "label"

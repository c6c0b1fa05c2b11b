"""A thread's tree, cut down to what a page can draw. Every reply is in one node, alone or counted with others."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from veracity.detect.reasons import shorten
from veracity.detect.threads.stance import stances
from veracity.records.posts import Post, Reply
from veracity.records.rows import Row

MOST_NODES = 150
_LONGEST_REPLY = 280  # characters
_DEEPEST_CHATTER = 6  # further down, a comment or share is drawn only on the way to a reply that takes a side
_RANKS = {"deny": 0, "query": 0, "support": 1, "comment": 2, "share": 3}


@dataclass(slots=True)
class _Node:
    parent: int
    fold: str | None  # "chain" for replies that lead to a drawn one, "crowd" for those that do not
    members: list[int] = field(default_factory=list)


def sketch(post: Post) -> Row:
    """`stances` counts all the replies, and `folded` is how many of them have no node of their own.

    A node's `parent` is the position of an earlier node, or -1 for the post. It has one reply's `id`, `stance`, `text`
    and `delay`, or else the kind of `fold` and the `stances` in it.
    """
    replies, judged = post.replies, stances(post)
    said, parents = [str(each.stance) for each in judged], [reply.parent for reply in replies]
    ranked = _ranked(parents, said, [each.strength for each in judged])[:MOST_NODES]
    nodes = _fold(parents, ranked)
    if len(nodes) > MOST_NODES:
        most = bisect_right(range(len(ranked)), MOST_NODES, key=lambda count: len(_fold(parents, ranked[:count]))) - 1
        nodes = _fold(parents, ranked[:most])
    return {
        "stances": dict(Counter(said)),
        "folded": sum(len(node.members) for node in nodes if len(node.members) > 1),
        "nodes": [_row(node, replies, said) for node in nodes],
    }


def _ranked(parents: Sequence[int], said: Sequence[str], strengths: Sequence[float]) -> list[int]:
    """The replies that deserve a node, the most deserving first. A share that nobody answered tells nothing alone."""
    depths, answered = {-1: 0}, set(parents)
    keys = []
    for at, (parent, stance) in enumerate(zip(parents, said, strict=True)):
        depths[at] = depths[parent] + 1
        if stance not in ("comment", "share"):
            keys.append((_RANKS[stance], -strengths[at], at))
        elif depths[at] <= _DEEPEST_CHATTER and (stance == "comment" or at in answered):
            keys.append((_RANKS[stance], depths[at], at))
    return [at for _, _, at in sorted(keys)]


def _fold(parents: Sequence[int], chosen: Sequence[int]) -> list[_Node]:
    """The chosen replies stand alone, as do those that they answer and those where their paths part."""
    alone, leading = {*chosen, *(parents[at] for at in chosen)}, {-1}
    for at in chosen:
        while at not in leading:
            leading.add(at)
            at = parents[at]
        alone.add(at)
    nodes: list[_Node] = []
    crowds: dict[int, int] = {}  # by the node that they hang on
    owners: list[int] = []
    for at, parent in enumerate(parents):
        above = owners[parent] if parent >= 0 else -1
        fold = None if at in alone else "chain" if at in leading else "crowd"
        if fold and above >= 0 and nodes[above].fold == fold:
            owner = above
        else:
            owner = crowds.setdefault(above, len(nodes)) if fold == "crowd" else len(nodes)
        if owner == len(nodes):
            nodes.append(_Node(above, fold))
        nodes[owner].members.append(at)
        owners.append(owner)
    return nodes


def _row(node: _Node, replies: Sequence[Reply], said: Sequence[str]) -> Row:
    first, *others = node.members
    if others:
        return {"parent": node.parent, "fold": node.fold, "stances": dict(Counter(said[at] for at in node.members))}
    reply = replies[first]
    text = shorten(reply.text, _LONGEST_REPLY)
    return {"parent": node.parent, "id": reply.id, "stance": said[first], "text": text, "delay": reply.delay}

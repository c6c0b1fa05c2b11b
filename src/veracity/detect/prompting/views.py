"""A thread as the text that a language model reads, reduced if it is too large."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from veracity.detect.prompting.phrases import Phrases, quoted
from veracity.detect.prompting.pruning import by_relevance, pruned
from veracity.formats.threads.assembly import NO_TEXT
from veracity.records.errors import ReplyError
from veracity.records.posts import Post, Reply

_SMALL = 20_000  # characters; a thread below this is first tried whole
_NODE = 20  # characters that a reply takes beside its text
_EXCERPT = 300  # bytes of each reply when room is short; they follow tokens better than characters do

_Nodes = Sequence[tuple[int, str]]  # each reply's parent, as in `Reply`, and its text


@dataclass(frozen=True, slots=True)
class Shown:
    text: str
    note: str | None = None  # what was left out


def view_guide(view: str, phrases: Phrases) -> str:
    """What the instruction says of the format."""
    if view == "source":
        return ""
    if view != "graph-example":
        return phrases(f"{view}_guide")
    replies = [(-1, phrases("graph_example_reply")), (0, phrases("graph_example_answer"))]
    example = _written(phrases("graph_example_post"), replies, 0, view, phrases)
    return phrases("graph_guide") + "\n" + phrases("graph_example", graph=example)


def show(post: Post, view: str, phrases: Phrases, fits: Callable[[str], bool]) -> Shown:
    """The post's own text is never cut, so the result may not fit. ReplyError if there is no text to show."""
    replies = () if view == "source" else post.replies
    texts = sum(bool(reply.text) for reply in replies)
    if lacks_text(post) and not texts:
        raise ReplyError(f"The post has no text, and the view {view} has no reply with text to show.")
    shares = len(replies) - texts if view == "comments" else 0  # those that are only counted
    total = len(replies) - shares

    def written(kept: Sequence[Reply], longest: int | None = None) -> str:
        nodes = [(reply.parent, _excerpt(reply.text, longest)) for reply in kept]
        return _written(post.text, nodes, shares, view, phrases)

    if not replies:
        return Shown(written(()))
    if _NODE * total + sum(len(reply.text) for reply in replies) < _SMALL and fits(whole := written(replies)):
        return Shown(whole)

    ranked = by_relevance(post)
    count = _most(total, lambda count: fits(written(pruned(replies, ranked[:count]), _EXCERPT)))
    if not count:
        if lacks_text(post):
            raise ReplyError("The post has no text, and the model's context has no room for a reply.")
        return Shown(_written(post.text, (), 0, view, phrases), _note(0, len(replies), 0))
    kept = pruned(replies, ranked[:count])
    # The room that is left goes to the long replies.
    lengths = [len(_bytes(reply.text)) for reply in kept]
    longest = _EXCERPT * (1 + _most(max(lengths) // _EXCERPT, lambda more: fits(written(kept, _EXCERPT * (1 + more)))))
    return Shown(written(kept, longest), _note(count, total, sum(length > longest for length in lengths)))


def lacks_text(post: Post) -> bool:
    return post.text.strip() in ("", NO_TEXT)


def _written(text: str, replies: _Nodes, shares: int, view: str, phrases: Phrases) -> str:
    post = phrases("post", text=quoted(text))
    if view == "comments":
        lines = [phrases("comments_reply", text=quoted(said)) for _, said in replies if said]
        thread = phrases("comments", post=post, replies="\n".join(lines)) if lines else post
        return thread + "\n" + phrases("comments_shares", count=shares) if shares else thread
    if not replies:
        return post
    nodes = [
        phrases("node", number=number, text=quoted(said)) if said else phrases("node_share", number=number)
        for number, (_, said) in enumerate(replies, 1)
    ]
    edge = "edges_link" if view == "edges" else "graph_edge"
    edges = ", ".join(phrases(edge, parent=parent + 1, child=child) for child, (parent, _) in enumerate(replies, 1))
    if view == "edges":
        return phrases("edges", post=post, replies="\n".join(nodes), edges=edges)
    return phrases("graph", nodes="\n".join([phrases("node", number=0, text=quoted(text)), *nodes]), edges=edges)


def _most(limit: int, holds: Callable[[int], bool]) -> int:
    """The largest number up to `limit` for which it holds, or 0. None above twice the answer plus one is tried."""
    good = 0
    while good < limit:
        tried = min(limit, 2 * good + 1)
        if not holds(tried):
            return good + bisect_left(range(good + 1, tried), True, key=lambda number: not holds(number))
        good = tried
    return good


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")


def _excerpt(text: str, longest: int | None) -> str:
    if longest is None or len(start := _bytes(text[: longest + 1])) <= longest:
        return text
    return start[:longest].decode(errors="ignore") + "..."


def _note(shown: int, total: int, cut: int) -> str | None:
    done = []
    if shown < total:
        done.append(f"shown {shown:,} of {total:,} replies" + ", the most relevant" * bool(shown))
    if cut:
        done.append(f"shortened {cut:,} long {'reply' if cut == 1 else 'replies'}")
    return f"{', and '.join(done).capitalize()}, to fit the model's context." if done else None

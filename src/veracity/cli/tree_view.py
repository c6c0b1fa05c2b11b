"""A thread's sketch, laid out for a page. Each branch is its own drawing, so that they wrap like words."""

from collections.abc import Mapping
from dataclasses import dataclass

from veracity.records.rows import Row

COLUMN, LEVEL = 22, 26  # pixels
_DIGIT = 7


@dataclass(frozen=True, slots=True)
class Look:
    verb: str
    one: str
    many: str
    outline: str  # an SVG path around (0, 0)


LOOKS = {
    "deny": Look("Denies", "denial", "denials", "M-8-5l3-3 5 5 5-5 3 3-5 5 5 5-3 3-5-5-5 5-3-3 5-5z"),
    "query": Look("Questions", "question", "questions", "M0-8l8 8-8 8-8-8z"),
    "support": Look("Supports", "in support", "in support", "M0-8l8 14h-16z"),
    "comment": Look("Comments", "comment", "comments", "M-5 0a5 5 0 0 0 10 0a5 5 0 0 0-10 0z"),
    "share": Look("Shares or was deleted", "share or deleted reply", "shares or deleted replies", "M-4-4h8v8h-8z"),
}


@dataclass(frozen=True, slots=True)
class Mark:
    node: Row
    x: int
    y: int
    width: int
    depth: int
    edge: str  # an SVG path from the parent


@dataclass(frozen=True, slots=True)
class Branch:
    width: int
    height: int
    marks: list[Mark]  # in reading order


def branches(tree: Row) -> list[Branch]:
    """A node stands over its first reply, and the later ones go to the right."""
    nodes = tree["nodes"]
    below: dict[int, list[int]] = {at: [] for at in range(-1, len(nodes))}
    for at in sorted(range(len(nodes)), key=lambda at: nodes[at].get("fold") == "crowd"):
        below[nodes[at]["parent"]].append(at)
    widths = [COLUMN + _DIGIT * len(count_in(node)) if "fold" in node else COLUMN for node in nodes]
    columns, spans = widths.copy(), widths.copy()  # the widths of a node's line of first replies, and of all below it
    for at in reversed(range(len(nodes))):
        if below[at]:
            first = below[at][0]
            columns[at] = max(widths[at], columns[first])
            spans[at] = sum(spans[child] for child in below[at]) + columns[at] - columns[first]

    def placed(at: int, left: int, column: int, depth: int, parent_x: int | None) -> list[Mark]:
        x, y = left + column // 2, depth * LEVEL + LEVEL * 3 // 2 - 8
        edge = f"M{x} {LEVEL // 2}V{y}" if parent_x is None else f"M{parent_x} {y - LEVEL}v{LEVEL // 2}H{x}V{y}"
        marks = [Mark(nodes[at], x, y, widths[at], depth, edge)]
        for order, child in enumerate(below[at]):
            own = columns[child] if order else column
            marks += placed(child, left, own, depth + 1, x)
            left += spans[child] + own - columns[child]
        return marks

    drawn = [(spans[at], placed(at, 0, columns[at], 0, None)) for at in below[-1]]
    return [Branch(span, max(mark.y for mark in marks) + LEVEL // 2, marks) for span, marks in drawn]


def count_in(fold: Row) -> str:
    return f"{sum(fold['stances'].values()):,}"


def counted(stance: str, count: int) -> str:
    return f"{count:,} {LOOKS[stance].one if count == 1 else LOOKS[stance].many}"


def heading(node: Row) -> str:
    """What a node is, without its reply's text."""
    if "fold" not in node:
        return f"{LOOKS[node['stance']].verb}, {_delay(node['delay'])}"
    what = f"A chain of {count_in(node)}" if node["fold"] == "chain" else f"{count_in(node)} more"
    return f"{what}: {_tally(node['stances'])}"


def replies_considered(count: int) -> str:
    return f"{count:,} {'reply' if count == 1 else 'replies'}" if count else "no replies"


def _tally(stances: Mapping[str, int]) -> str:
    return ", ".join(counted(stance, stances[stance]) for stance in LOOKS if stance in stances)


def _delay(seconds: float | None) -> str:
    if seconds is None:
        return "time unknown"
    size, unit = next((each for each in ((86_400, "d"), (3600, "h"), (60, "min")) if seconds >= 2 * each[0]), (1, "s"))
    return f"after {seconds / size:,.0f} {unit}"

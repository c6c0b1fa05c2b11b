"""A model's card: what it learned from, how, and how well it does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from veracity.detect.decision import Decision
from veracity.detect.estimates import HeldOutScores
from veracity.detect.settings import Settings
from veracity.measure.resampling import Estimate
from veracity.records.rows import Row

_LIMIT = (
    "A detector spots resemblance to labelled posts. It does not know what is true: only `check` looks at evidence."
)
_PROMPTED_LIMIT = "A language model judges by wording and memory, and is often wrong: only `check` looks at evidence."
_PAIRS_LIMIT = (
    "This model names errors as its labelled summaries do. On summaries of another sort it may do worse than none."
)

_AS_SUMMARIES = {"post": "summary", "posts": "summaries", "Posts": "Summaries"}
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~!#]")


@dataclass(frozen=True, slots=True)
class Card:
    settings: Settings
    details: Row  # what the method chose
    files: tuple[str, ...]
    columns: dict[str, str]  # by role
    labels: dict[str, int]  # how many posts have each, in the order of the classes
    held_out: dict[str, HeldOutScores]  # by what was held out; the first is what the model was calibrated on
    notes: tuple[str, ...]
    seconds: float
    date: str
    version: str  # of veracity
    threads: bool  # whether any post had replies


def limit(card: Card) -> str:
    if card.settings.pairs:
        return _PAIRS_LIMIT
    return _PROMPTED_LIMIT if card.settings.prompting else _LIMIT


Table = list[list[str]]


def sections(card: Card, decision: Decision) -> Iterator[tuple[str, list[str | Table]]]:
    """Headings with their paragraphs and tables, for the terminal and for card.md alike."""
    if not card.settings.pairs:
        return _sections(card, decision)
    measures = card.settings.features
    details = {
        name: [each for each in value if str(each).partition(" (")[0] not in measures]
        if isinstance(value, list)
        else value
        for name, value in card.details.items()
    }
    settings = replace(card.settings, features=("the judge's measures",) * bool(measures))
    return (
        (heading, [_of_summaries(part) for part in parts])
        for heading, parts in _sections(replace(card, settings=settings, details=details), decision)
        if heading != "Risk"
    )


def _of_summaries(part: str | Table) -> str | Table:
    if not isinstance(part, str):
        return [[re.sub(r"\bposts$", "summaries", cell) for cell in row] for row in part]
    return as_summaries(part).replace("Near-copies", "Those of one source")


def as_summaries(text: str) -> str:
    """Reworded for a model whose posts stand for summaries. A file named posts.csv keeps its name."""
    return re.sub(r"(?<!\S)(?:[Pp]osts|post)(?=[.,:]?(?:\s|$))", lambda word: _AS_SUMMARIES[word[0]], text)


def _sections(card: Card, decision: Decision) -> Iterator[tuple[str, list[str | Table]]]:
    counts = ", ".join(f"{count:,} {label}" for label, count in card.labels.items())
    source = f" from {', '.join(card.files)}" if card.files else ""
    used = [card.columns.get("text", "text"), *["replies"] * card.threads, *card.settings.features]
    what, seen = ("threads", f"Given {card.settings.window}") if card.threads else ("posts", "Learned from")
    yield "Data", [f"{sum(card.labels.values()):,} {what}{source}: {counts}.", f"{seen}: {', '.join(used)}."]
    details = [
        f"{name.replace('_', ' ').capitalize()}: {'; '.join(map(str, value)) if isinstance(value, list) else value}."
        for name, value in card.details.items()
    ]
    took = f"{card.settings.method}, seed {card.settings.seed}, in {card.seconds:.0f} s"
    yield "Method", [f"{took}, by veracity {card.version} on {card.date}.", *details]
    if card.held_out:
        how = "In percent, with 95% intervals. Near-copies stay on one side. The floor gives the commonest label."
        how += f" Probabilities are calibrated on the held-out {next(iter(card.held_out))}."
        yield "How well it does", [_overall(card.held_out), _by_label(next(iter(card.held_out.values()))), how]
    yield "Risk", list(describe_risk(card, decision))
    if card.notes:
        yield "Take note", list(card.notes)


def describe_risk(card: Card, decision: Decision) -> Iterator[str]:
    flags = [label for label, flagged in zip(card.labels, decision.flagged, strict=True) if flagged]
    if not flags:
        yield f"Posts get no risk until you say which labels mean it, as in: --flag {list(card.labels)[-1]}"
        return
    others = ", ".join(label for label in card.labels if label not in flags)
    yield f"Risk is the probability of {', '.join(flags)}, as against {others}. --flag changes that."
    if found := decision.threshold:
        yield (
            f"For a precision of {found.wanted:g}, posts are flagged from a risk of {found.risk:.3f}. That flagged "
            f"{found.flagged:,} held-out posts, with a precision of {found.precision:.1%} (on new posts it may be as "
            f"low as {found.least_precision:.0%}) and a recall of {found.recall:.1%}. With no threshold, precision is "
            f"{found.usual_precision:.1%} and recall {found.usual_recall:.1%}."
        )


def markdown(name: str, card: Card, decision: Decision) -> str:
    blocks = [
        f"# Detector {name}",
        limit(card),
        "This folder holds the text of labelled posts. Share it as you would them.",
    ]
    for heading, parts in sections(card, decision):
        blocks.append(f"## {heading}")
        for part in parts:
            if isinstance(part, str):
                blocks.append(_escape(part))
            else:
                rows = [[_escape(cell) for cell in row] for row in (part[0], ["---"] * len(part[0]), *part[1:])]
                blocks.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
    return "\n\n".join(blocks) + "\n"


def _overall(held_out: dict[str, HeldOutScores]) -> Table:
    rows = [["held out", "accuracy", "floor", "macro-F1", "floor", "calibration error"]]
    for name, each in held_out.items():
        accuracy = [_percent(each.accuracy), f"{100 * each.floor_accuracy:.1f}"]
        macro_f1 = [_percent(each.macro_f1), f"{100 * each.floor_macro_f1:.1f}"]
        rows.append([name, *accuracy, *macro_f1, f"{100 * each.calibration_error:.1f}"])
    return rows


def _by_label(scores: HeldOutScores) -> Table:
    return [["label", "precision", "recall", "held-out posts"]] + [
        [label, f"{100 * each.precision:.1f}", f"{100 * each.recall:.1f}", f"{each.posts:,}"]
        for label, each in scores.labels.items()
    ]


def _percent(estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return f"{100 * estimate.value:.1f}"
    return f"{100 * estimate.value:.1f} ({100 * estimate.low:.0f}–{100 * estimate.high:.0f})"


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))

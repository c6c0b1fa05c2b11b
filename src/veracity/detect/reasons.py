"""Why a post got its label: the words and columns that pulled most, and the nearest labelled examples."""

from collections.abc import Sequence
from heapq import nlargest

import numpy as np

from veracity.detect.examples import Examples
from veracity.detect.protocol import Explained
from veracity.detect.threads.stance import Stance, stances
from veracity.formats.threads.assembly import NO_TEXT
from veracity.measure.scores import Codes, Floats
from veracity.records.posts import Post, Reason
from veracity.text.tokens import SYLLABLE, Tokens

_WORDS, _FACTORS, _REPLIES = 4, 4, 3
_NOTABLE = 0.1  # the pull from which a measure of a thread is named in the sentence
_LEAST_PULL, _LEAST_LIKENESS = 0.01, 0.05
_LONGEST_WORD, _LONGEST_EXAMPLE = 60, 200  # characters shown


def reasons(
    posts: Sequence[Post], explained: Explained, chosen: Codes, names: Sequence[str], examples: Examples
) -> list[list[Reason]]:
    """Pulls are toward the chosen label and away from the likeliest other one."""
    rows, tokens = np.arange(len(posts)), explained.tokens
    others = explained.probabilities.copy()
    others[rows, chosen] = -1
    rivals, labels = others.argmax(1), [names[code] for code in chosen.tolist()]
    found: list[list[Reason]] = [[] for _ in posts]

    every = np.arange(len(tokens))
    pulls = explained.pulls[every, chosen[tokens.owners]] - explained.pulls[every, rivals[tokens.owners]]
    text = tokens.joined
    for post, start, end, pull in zip(*(part.tolist() for part in _strongest(tokens, pulls)), strict=True):
        word = text[start:end] if end - start <= _LONGEST_WORD else shorten(text[start:end], _LONGEST_WORD)
        found[post].append(Reason("word", word, labels[post], pull))

    for kind in dict.fromkeys(each.kind for each in explained.factors):
        factors = [each for each in explained.factors if each.kind == kind]
        pulls = np.stack([each.pulls[rows, chosen] - each.pulls[rows, rivals] for each in factors], 1).round(2)
        for post, order in enumerate(np.argsort(-pulls, 1, kind="stable")[:, :_FACTORS].tolist()):
            found[post] += [
                Reason(kind, shorten(factors[at].phrases[post], _LONGEST_EXAMPLE), labels[post], pull)
                for at in order
                if (pull := pulls.item(post, at)) >= _LEAST_PULL
            ]
    for post, own in zip(posts, found, strict=True):
        if post.replies:
            own += _doubters(post)

    nearest, likeness = examples.nearest(tokens)
    alike = likeness >= _LEAST_LIKENESS
    parts = (np.nonzero(alike)[0], nearest[alike], likeness[alike].astype(np.float64).round(2))
    for post, at, cosine in zip(*(part.tolist() for part in parts), strict=True):
        shown = shorten(examples.texts[at], _LONGEST_EXAMPLE)
        found[post].append(Reason("example", shown, names[examples.labels[at]], cosine, examples.ids[at]))
    for post, own in zip(posts, found, strict=True):
        if post.text == NO_TEXT:
            own[:] = [each for each in own if each.kind not in ("word", "example")]
    return found


def sentence(post: Post, label: str, found: Sequence[Reason], familiar: bool) -> str:
    if post.text == NO_TEXT:
        return f"The post itself has no text, so {label} rests on its replies alone."
    if not familiar:
        return f"Shares few words with the labelled posts, so {label} is little more than a guess."
    causes = [
        f"“{each.text}”" if each.kind == "word" else each.text
        for each in found
        if each.kind in ("word", "column") or (each.kind in ("statement", "spread") and each.weight >= _NOTABLE)
    ]
    return f"Resembles posts labelled {label}{': ' if causes else ''}{', '.join(causes)}. Not checked against evidence."


def nearest_example(found: Sequence[Reason]) -> str | None:
    return next((f"{each.label}: {each.text}" for each in found if each.kind == "example"), None)


def shorten(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _doubters(post: Post) -> list[Reason]:
    """The replies that most plainly deny or question the post, whatever its label."""
    doubters = (
        Reason("reply", shorten(reply.text, _LONGEST_EXAMPLE), str(judged.stance), judged.strength, reply.id)
        for reply, judged in zip(post.replies, stances(post), strict=True)
        if judged.stance in (Stance.DENY, Stance.QUERY)
    )
    return nlargest(_REPLIES, doubters, key=lambda reason: reason.weight)


def _strongest(tokens: Tokens, pulls: Floats) -> tuple[Codes, Codes, Codes, Floats]:
    """Post, start, end and pull of the strongest words, as a reader parts them: "#hoax" or "can't" is one."""
    syllables = tokens.kinds == SYLLABLE
    touching = np.append(False, tokens.starts[1:] == tokens.ends[:-1])
    # Without spaces to go by, a word is a run of characters that all pull well.
    strong = syllables & (pulls >= np.maximum.reduceat(pulls, tokens.firsts[:-1])[tokens.owners] / 3)
    joining = (strong & np.roll(strong, 1)) | (~syllables & ~np.roll(syllables, 1))
    firsts = np.flatnonzero(~(touching & joining))
    owners, ends = tokens.owners[firsts], np.maximum.reduceat(tokens.ends, firsts)
    # A repeated word is given once, with all its pull.
    spelling = np.add.reduceat(tokens.hashes, firsts) + owners.view(np.uint64)
    _, words, occurrences = np.unique(spelling, return_index=True, return_inverse=True)
    totals = np.bincount(occurrences, np.add.reduceat(pulls, firsts)).astype(np.float64)
    words, totals = words[totals >= _LEAST_PULL], totals[totals >= _LEAST_PULL]
    order = np.argsort(owners[words] - totals / (2 * totals.max(initial=1)))
    words, totals = words[order], totals[order]
    best = np.arange(len(words)) - np.searchsorted(owners[words], owners[words]) < _WORDS
    words = words[best]
    return owners[words], tokens.starts[firsts[words]], ends[words], totals[best].round(2)

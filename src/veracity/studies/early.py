"""How a model's scores grow with what is known of each thread."""

import os
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from veracity.detect.folder import load_model
from veracity.detect.model import Model
from veracity.detect.threads.window import Window, spell_duration
from veracity.detect.training import usable
from veracity.formats.posts import PostSource, read_labelled
from veracity.records.errors import InputError
from veracity.records.posts import LabelledPosts
from veracity.studies.exam import Exam
from veracity.studies.intervals import check_draws
from veracity.studies.moments import EarlyWarning, Moment
from veracity.studies.notes import left_out

USUAL_TIMES = ("0", "5m", "15m", "1h", "4h", "1d")
MOST_MOMENTS = 30


def early_warning(
    labelled: PostSource,
    model: Model | str | os.PathLike[str],
    *,
    within: Iterable[str | float] | None = None,
    first: Iterable[int] | None = None,
    labels: str | os.PathLike[str] | None = None,
    columns: Mapping[str, str] = {},
    resamples: int = 1000,
    seed: int = 0,
    on_moment: Callable[[Moment], None] = lambda moment: None,
) -> EarlyWarning:
    """Scores `model` on the threads cut at each time in `within`, at each number of replies in `first`, and whole.

    A time is written as "15m", or is a number of seconds. `on_moment` is given each moment as it is finished.
    """
    check_draws(resamples, seed)
    within = USUAL_TIMES if within is None and first is None else [within] if isinstance(within, str) else within
    times = sorted({Window.of(time) for time in within or ()}, key=lambda window: window.within or 0)
    counts = [Window.of(first=count) for count in sorted(set(first or ()))]
    if not 0 < len(times) + len(counts) <= MOST_MOMENTS:
        raise InputError(f"Give from 1 to {MOST_MOMENTS} moments with --within and --first.")
    scored = model if isinstance(model, Model) else load_model(model)
    threads = usable(read_labelled(labelled, columns, scored.card.settings.features, labels=labels))
    _require_replies(threads)
    exam = Exam(scored.examples.texts, scored.labels, threads, resamples, seed)
    seen = set()

    def moment(window: Window) -> Moment:
        known = [window.cut(post) for post in threads.posts]
        probabilities = scored.probabilities(known)
        seen.add(hash(probabilities.tobytes()))
        scores = exam.sample.metrics([exam.coded(scored.labels)[scored.decide(probabilities)]])
        replies = sum(len(post.replies) for post in known) / len(known)
        found = Moment(_name(window), window.within, window.first, scores["macro_f1"], scores["accuracy"], replies)
        on_moment(found)
        return found

    by_time, by_replies, whole = list(map(moment, times)), list(map(moment, counts)), moment(Window())
    floor = exam.floor(threads.labels)  # another event's commonest label can be rare here, and too easy to beat
    untimed = float(np.mean([reply.delay is None for post in threads.posts for reply in post.replies]))
    notes = [*threads.notes, *left_out("Labelled", threads), *exam.label_notes()]
    if exam.copied:
        notes.append(
            f"{exam.copied:,} of these threads are among the model's own examples, or near-copies of them. "
            "They make the scores look better than they are: use threads of another event."
        )
    if len(seen) == 1 and any(each.replies < whole.replies for each in by_time + by_replies):
        notes.append("Replies changed no probability, so this model seems to read only the post.")
    return EarlyWarning(
        model=scored.name,
        threads=len(threads.posts),
        copied_threads=exam.copied,
        untimed=untimed,
        by_time=by_time,
        by_replies=by_replies,
        whole=whole,
        majority_macro_f1=floor["macro_f1"],
        majority_accuracy=floor["accuracy"],
        notes=tuple(notes),
        resamples=resamples,
        seed=seed,
    )


def _require_replies(threads: LabelledPosts) -> None:
    if not threads.posts:
        raise InputError(f"There are no labelled threads. {threads.skipped[0].failure if threads.skipped else ''}")
    if not any(post.replies for post in threads.posts):
        raise InputError(
            f"None of the {len(threads.posts):,} posts has a reply, so nothing changes over time. "
            "If replies are rows of their own, name the column with their parent's id with --parent-column."
        )


def _name(window: Window) -> str:
    if window.within is not None:
        return spell_duration(window.within)
    return "Whole thread" if window.first is None else f"{window.first:,}"

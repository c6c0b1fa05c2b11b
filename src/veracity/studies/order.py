"""How much a language model's labels depend on the order in which they are listed, and what debiasing leaves of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import factorial

import numpy as np

from veracity.detect.model import Model
from veracity.detect.prompting.api import prompted_model, read_examples
from veracity.detect.prompting.billing import Bill
from veracity.detect.prompting.choices import Prompting
from veracity.detect.prompting.detector import Prompted
from veracity.detect.prompting.label_sets import LabelSource, meaning_key
from veracity.detect.prompting.orders import Order, all_orders, blocks
from veracity.detect.prompting.voting import order_blocks
from veracity.detect.protocol import Progress, silent
from veracity.detect.training import usable
from veracity.formats.posts import PostSource, read_labelled
from veracity.measure.copies import near_copies
from veracity.measure.scores import Codes, Floats
from veracity.records.errors import InputError, ModelError
from veracity.records.posts import LabelledPosts, Post
from veracity.records.rows import Failure
from veracity.studies.intervals import check_draws
from veracity.studies.learning import stratified_order
from veracity.studies.notes import listed, note
from veracity.studies.order_figures import OrderAudit
from veracity.studies.order_measures import NO_LABEL, Measures
from veracity.studies.order_words import conclusion

SAMPLE = 200

_FEW = 30  # posts


@dataclass(frozen=True, slots=True)
class OrderPlan:
    """An audit that is ready to run."""

    model: Model
    detector: Prompted
    posts: list[Post]
    gold: Codes
    drawn_from: int
    notes: list[str]
    seed: int

    @classmethod
    def of(cls, model: Model, labelled: LabelledPosts, sample: int | None = SAMPLE, seed: int = 0) -> "OrderPlan":
        """`sample` is the most posts to ask about; None takes all."""
        detector = model.detector
        if not isinstance(detector, Prompted):
            raise InputError("Only a detector that asks a language model has an order of labels.")
        _check(detector.prompting, sample, seed)
        data = usable(labelled)
        notes = [*data.notes, *note("Rows with no usable text, left out", [row.id for row in data.skipped])]
        if not data.posts:
            raise InputError(f"There are no posts to audit. {data.skipped[0].failure if data.skipped else ''}".strip())
        if examples := [post.text for post, _ in detector.shots.examples]:
            shown, families = np.split(near_copies([*examples, *(post.text for post in data.posts)]), [len(examples)])
            copied = np.isin(families, shown)
            if copied.all():
                raise InputError("Every one of these posts may be shown as an example. Give other posts to --examples.")
            ids = [data.posts[row].id for row in np.flatnonzero(copied).tolist()]
            notes += note("Posts that serve as examples, or are near-copies of them, left out", ids)
            data = data.take(np.flatnonzero(~copied).tolist())
        gold = _gold(data.labels, model.labels)
        rows = sorted(stratified_order(gold - NO_LABEL, seed)[:sample].tolist())
        drawn = data.take(rows)
        notes += _unscored(drawn, gold[rows], model.labels)
        return cls(model, detector, list(map(model.window.cut, drawn.posts)), gold[rows], len(gold), notes, seed)

    @property
    def orders(self) -> list[Order]:
        return all_orders(len(self.model.labels))

    @property
    def starts(self) -> list[Order]:
        """Of the debiased detector's orderings, its own first: each in another block, and with another first label."""
        size = len(self.model.labels)
        chosen = islice(blocks(self.orders[0]), max(2, len(self.orders) // size))
        return [block[at % size] for at, block in enumerate(chosen)] if size > 2 else self.orders

    def bill(self) -> Bill:
        """When all orders are asked, the debiased detector has every reply that it may need."""
        size = len(self.model.labels)
        rounds = len(self.orders) // size
        others = 0 if len(self.orders) == factorial(size) else len(self.starts) - 1
        each = len(order_blocks(self.detector.prompting, self.orders[0]))
        return self.detector.bill(self.posts, (rounds, rounds + others * each))

    def run(self, resamples: int = 1000, progress: Progress = silent) -> OrderAudit:
        check_draws(resamples, self.seed)
        labels, orders, before = self.model.labels, self.orders, self.detector.calls
        shares, debiased = self._ask(progress)
        given = _given(shares)
        measures = Measures(labels, orders, near_copies([post.text for post in self.posts]), resamples, self.seed)
        choices = measures.preference(np.where(np.isnan(shares), np.nan, given[..., None] == np.arange(len(labels))))
        probability = measures.preference(shares)
        if not choices or not probability:
            failed = f"{(given == NO_LABEL).sum():,} of {given.size:,}"
            raise ModelError(f"Too many replies failed to measure anything: {failed}. {self._cause(given)}".strip())
        notes = list(self.notes)
        if failures := int((given == NO_LABEL).sum()):
            notes.append(
                f"Replies that failed: {failures:,} of {given.size:,}. They count as misses in the scores, and are "
                f"left out of the other figures. {self._cause(given)}".strip()
            )
        if len(self.posts) < _FEW:
            notes.append(f"With fewer than {_FEW} posts, the intervals are rough and only a strong bias can show.")
        audit = OrderAudit(
            model=self.detector.prompting.llm,
            labels=list(labels),
            orders=[[labels[code] for code in order] for order in orders],
            posts=len(self.posts),
            drawn_from=self.drawn_from,
            choices=choices,
            probability=probability,
            raw=measures.behaviour(given),
            debiased=measures.behaviour(_given(debiased)),
            scores=measures.scores(self.gold, given, _given(debiased)[0]),
            conclusion=[],
            calls=self.detector.calls - before,
            notes=tuple(notes),
            resamples=resamples,
            seed=self.seed,
        )
        return replace(audit, conclusion=conclusion(audit))

    def _ask(self, progress: Progress) -> tuple[Floats, Floats]:
        """Raw and debiased probabilities, each [run, post, class]."""
        raw, debiased = [], []
        for done, order in enumerate(self.orders):
            progress(f"Asking in order {done + 1} of {len(self.orders)}", done, len(self.orders))
            raw.append(self.detector.by_order(self.posts, [order])[0])
        for done, start in enumerate(self.starts):
            progress("Debiasing", done, len(self.starts))
            debiased.append(self.detector.debiased(self.posts, start))
        return np.array(raw), np.array(debiased)

    def _cause(self, given: Codes) -> str:
        worst = self.posts[(given == NO_LABEL).sum(0).argmax()]
        [result] = self.model.findings([worst], explain=False)
        return f"For post {worst.id}: {result.failure}" if isinstance(result, Failure) else ""


def audit_order(
    labelled: PostSource,
    llm: str | Prompting,
    *,
    labels: LabelSource | None = None,
    examples: PostSource | None = None,
    sample: int | None = SAMPLE,
    columns: Mapping[str, str] = {},
    resamples: int = 1000,
    seed: int = 0,
    progress: Progress = silent,
) -> OrderAudit:
    """Asks about a sample of the posts with the labels in every order, and sets the debiased detector beside that.

    Without `labels`, those of `examples` are taken, or else those of the posts. Posts need no labels of their own.
    """
    check_draws(resamples, seed)
    plan = plan_audit(
        labelled, llm, labels=labels, examples=examples, sample=sample, columns=columns, seed=seed, progress=progress
    )
    return plan.run(resamples, progress)


def audit_model_order(
    model: Model, labelled: LabelledPosts, *, resamples: int = 1000, seed: int = 0, progress: Progress = silent
) -> OrderAudit:
    """The same for a prompted model that is ready, on all of these posts."""
    return OrderPlan.of(model, labelled, None, seed).run(resamples, progress)


def plan_audit(
    labelled: PostSource,
    llm: str | Prompting,
    *,
    labels: LabelSource | None = None,
    examples: PostSource | None = None,
    sample: int | None = SAMPLE,
    columns: Mapping[str, str] = {},
    seed: int = 0,
    progress: Progress = silent,
) -> OrderPlan:
    prompting = Prompting.of(llm)
    _check(prompting, sample, seed)
    data = read_labelled(labelled, columns, need_labels=False)
    taught = None if examples is None else read_examples(examples, columns)
    if labels is None and taught is None and len(labels := sorted(set(data.labels) - {""})) < 2:
        raise InputError(
            "These posts have fewer than two labels. Name those to choose among, as in --labels real,fake."
        )
    plan = OrderPlan.of(prompted_model(prompting, labels, taught, seed=seed, progress=progress), data, sample, seed)
    seen = {post.text for post in usable(taught).posts} if taught else set()
    shared = [post.id for post in plan.posts if post.text in seen]
    warning = note("Posts that are also in --examples, and may have helped to set the wording and the prior", shared)
    return replace(plan, notes=plan.notes + warning)


def _check(prompting: Prompting, sample: int | None, seed: int) -> None:
    if prompting.instruction == "binary":
        raise InputError(
            "--instruction binary asks about each label on its own, so there is no order of labels to audit. "
            "Use vanilla, task or cot."
        )
    if prompting.raw:
        raise InputError("--raw has no meaning here: the audit shows the raw model and the debiased one side by side.")
    if (sample is not None and sample < 1) or seed < 0:
        raise InputError("Give a --sample of at least 1, and a --seed that is not negative.")


def _gold(written: Sequence[str], labels: Sequence[str]) -> Codes:
    codes = {meaning_key(label): code for code, label in enumerate(labels)}
    return np.array([codes.get(meaning_key(label), NO_LABEL) for label in written], dtype=np.int64)


def _unscored(data: LabelledPosts, gold: Codes, labels: Sequence[str]) -> list[str]:
    unknown = [(post.id, label) for post, label, code in zip(data.posts, data.labels, gold, strict=True) if code < 0]
    others = sorted({label for _, label in unknown} - {""})
    if len(unknown) == len(gold):
        why = (
            f"are labelled {listed(others)}, and the model chooses among {listed(labels)}"
            if others
            else "have no labels"
        )
        return [f"The posts {why}, so accuracy is not measured."]
    return [
        *note("Posts with no label, not scored", [name for name, label in unknown if not label]),
        *note("Labels that the model is not offered, whose posts are not scored", others),
        *note("Labels that no post has, not measured", [label for at, label in enumerate(labels) if at not in gold]),
    ]


def _given(shares: Floats) -> Codes:
    return np.where(np.isnan(shares).any(-1), NO_LABEL, shares.argmax(-1))

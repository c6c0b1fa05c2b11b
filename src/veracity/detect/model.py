"""A trained detector with all that makes it usable: label names, calibration, a decision, reasons and a card."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import starmap

import numpy as np

from veracity.detect import reasons
from veracity.detect.card import Card
from veracity.detect.decision import Decision
from veracity.detect.examples import Examples
from veracity.detect.flags import named_flags
from veracity.detect.protocol import Account, Detector, Explained
from veracity.detect.threads.window import Window
from veracity.formats.threads.assembly import NO_TEXT
from veracity.measure.blending import Blend, log_odds
from veracity.measure.scores import Codes, Floats
from veracity.records.errors import InputError, ReplyError
from veracity.records.posts import Finding, Post
from veracity.records.rows import Failure
from veracity.text.tokens import Tokens, batches, tidy

LONGEST_POST = 1_000_000  # characters
SURE = 0.7  # the confidence below which a finding is unsure
FAMILIAR = 0.2  # likewise, the share of a post's words that the labelled posts have
_BATCH = 120_000  # characters


@dataclass(frozen=True, slots=True, eq=False)
class Model:
    name: str  # the method, and a digest of what it learned from
    card: Card
    detector: Detector
    calibration: Blend | None
    decision: Decision
    examples: Examples
    held_out: tuple[Floats, Codes]  # calibrated probabilities and right labels, for choosing a threshold
    window: Window  # of each thread

    def __repr__(self) -> str:
        return f"<Model {self.name}: {', '.join(self.labels)}>"

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.card.labels)

    def aimed(
        self, flag: str | Sequence[str] = (), precision: float | None = None, window: Window | None = None
    ) -> "Model":
        """The same model, flagging other labels, at another precision, or on another part of each thread."""
        if window and not self.card.threads:
            raise InputError("--within and --first are for threads, but this model learned from posts with no replies.")
        decision = self.decision
        if flag:
            flags = named_flags(self.labels, flag)
            decision = Decision(decision.factors, tuple(label in flags for label in self.labels))
            if precision is None and self.decision.threshold:
                precision = self.decision.threshold.wanted
        if precision is not None:
            decision = decision.reaching(precision, *self.held_out)
        return replace(self, decision=decision, window=window or self.window)

    def probabilities(self, posts: Sequence[str | Post]) -> Floats:
        """[post, label], calibrated. This is the quickest way to score many posts.

        A post for which a language model gave no label has NaN.
        """
        parts = [
            self._calibrated(self.detector.probabilities(batch)) for batch in _batches(self._cut(map(tidied, posts)))
        ]
        return np.concatenate([np.empty((0, len(self.labels))), *parts])

    def decide(self, probabilities: Floats) -> Codes:
        """The position in `labels` of each post's label."""
        return self.decision.labels(probabilities)

    def findings(self, posts: Sequence[Post], explain: bool = True) -> list[Finding | Failure]:
        ready = [tidied_or_failed(post) for post in posts]
        usable = self._cut(post for post in ready if isinstance(post, Post))
        found = (finding for batch in _batches(usable) for finding in self._findings(batch, explain))
        results = [post if isinstance(post, Failure) else next(found) for post in ready]
        for post, result in zip(posts, results, strict=True):
            if isinstance(result, Finding):
                result.text = post.text
                if post.replies and self.window and (undated := sum(reply.delay is None for reply in post.replies)):
                    result.explanation += f" Replies left out for having no time: {undated:,}."
        return results

    def _findings(self, posts: Sequence[Post], explain: bool) -> Iterator[Finding | Failure]:
        if self.detector.gives_accounts:
            told = self.detector.explain(posts)
            probabilities = self._calibrated(told.probabilities)
            outcomes = zip(told.accounts, told.probabilities.argmax(1), self.decide(probabilities), strict=True)
            return self.findings_from(posts, probabilities, starmap(self._reconciled, outcomes), explain)
        if explain:
            explained = self._explain(posts)
            probabilities, tokens = explained.probabilities, explained.tokens
        else:
            probabilities = self._calibrated(self.detector.probabilities(posts))
            tokens = Tokens([post.text for post in posts])
        labels, chosen = self.labels, self.decide(probabilities)
        found = reasons.reasons(posts, explained, chosen, labels, self.examples) if explain else [[] for _ in posts]
        familiar = (self.examples.familiarity(tokens) >= FAMILIAR).tolist()
        accounts = (
            Account(reasons.sentence(post, labels[code], why, known), why, not known)
            for post, code, why, known in zip(posts, chosen.tolist(), found, familiar, strict=True)
        )
        return self.findings_from(posts, probabilities, accounts, explain)

    def _reconciled(self, account: Account | ReplyError, favoured: int, chosen: int) -> Account | ReplyError:
        """Calibration and a threshold may overrule the label that an account argues for."""
        if isinstance(account, ReplyError) or favoured == chosen:
            return account
        overruled = f"{account.explanation} Weighed against held-out posts, this counts as {self.labels[chosen]}."
        return Account(overruled, account.reasons, account.unsure)

    def findings_from(
        self, posts: Sequence[Post], probabilities: Floats, accounts: Iterable[Account | ReplyError], explain: bool
    ) -> Iterator[Finding | Failure]:
        labels, chosen = self.labels, self.decide(probabilities)
        flagged = self.decision.flagged if any(self.decision.flagged) else None
        risks = self.decision.risk(probabilities).round(6).tolist()
        rows = zip(posts, chosen.tolist(), probabilities.round(6).tolist(), risks, accounts, strict=True)
        for post, code, shares, risk, account in rows:
            if isinstance(account, ReplyError):
                yield Failure(post.id, str(account))
                continue
            why = account.reasons if explain else []
            yield Finding(
                post.id,
                post.text,
                labels[code],
                shares[code],
                risk if flagged else None,
                flagged[code] if flagged else None,
                shares[code] < SURE or account.unsure or post.text == NO_TEXT,
                account.explanation,
                reasons.nearest_example(why) if why else None,
                dict(zip(labels, shares, strict=True)),
                why,
                self.name,
                len(post.replies) if self.card.threads and (post.replies or self.examples.ids) else None,
            )

    def _cut(self, posts: Iterable[Post]) -> list[Post]:
        return list(map(self.window.cut, posts) if self.window else posts)

    def _calibrated(self, probabilities: Floats) -> Floats:
        return self.calibration(log_odds(probabilities)[None]) if self.calibration else probabilities

    def _explain(self, posts: Sequence[Post]) -> Explained:
        found = self.detector.explain(posts)
        if not self.calibration:
            return found
        pulls = (found.pulls - found.pulls.mean(1, keepdims=True)) * self.calibration.weights
        return replace(found, probabilities=self._calibrated(found.probabilities), pulls=pulls)


def tidied_or_failed(post: Post) -> Post | Failure:
    """The post as detectors take it."""
    if len(post.text) > LONGEST_POST:
        return Failure(post.id, f"The post has {len(post.text):,} characters, and the limit is {LONGEST_POST:,}.")
    if not (text := tidy(post.text)):
        return Failure(post.id, "The post has no visible text.")
    return post if text is post.text else replace(post, text=text)


def tidied(post: str | Post) -> Post:
    found = tidied_or_failed(Post("", post) if isinstance(post, str) else post)
    if isinstance(found, Failure):
        raise InputError(found.failure)
    return found


def _batches(posts: Sequence[Post]) -> Iterator[Sequence[Post]]:
    return (posts[part] for part in batches([post.text for post in posts], _BATCH))

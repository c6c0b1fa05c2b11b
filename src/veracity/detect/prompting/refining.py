"""Threads without the replies that, in a language model's judgement, do not bear on the truth of the post."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from veracity.detect.prompting.phrases import Phrases, quoted
from veracity.detect.prompting.pruning import by_relevance, pruned
from veracity.detect.prompting.views import lacks_text
from veracity.models.language import LanguageModel, Prompt
from veracity.records.errors import ReplyError
from veracity.records.posts import Post

MOST_ASKED = 100  # different replies of one thread


@dataclass(frozen=True, slots=True)
class Refined:
    post: Post
    note: str | None = None


def refine(posts: Sequence[Post], model: LanguageModel, phrases: Phrases) -> list[Refined | ReplyError]:
    """Shares stay. A thread fails only if the model was asked about several of its replies and answered for none."""
    questions = [_questions(post, phrases) for post in posts]
    prompts = [prompt for asked in questions for prompt in asked.values()]
    answers = iter(model.choose(prompts, _options(phrases)) if prompts else ())
    return [
        _refined(post, dict(zip(asked, islice(answers, len(asked)), strict=True)))
        for post, asked in zip(posts, questions, strict=True)
    ]


def refining_prompts(posts: Sequence[Post], phrases: Phrases) -> list[Prompt]:
    """All that `refine` would ask."""
    return [prompt for post in posts for prompt in _questions(post, phrases).values()]


def _options(phrases: Phrases) -> tuple[str, str]:
    """Two kinds of reply, since a small model answers no to nearly any yes-or-no question about relevance."""
    return phrases("refine_keep"), phrases("refine_drop")


def _questions(post: Post, phrases: Phrases) -> dict[str, Prompt]:
    """By the text of the reply. They all start with the post, which a local model then reads once."""
    if lacks_text(post):  # nothing can bear on it, and the replies are all there is to judge
        return {}
    texts = dict.fromkeys(reply.text for reply in post.replies if reply.text)
    if len(texts) > MOST_ASKED:
        texts = dict.fromkeys(post.replies[at].text for at in by_relevance(post))
    start = phrases("post", text=quoted(post.text))
    keep, drop = _options(phrases)
    return {
        text: Prompt(text=phrases("refine", post=start, reply=quoted(text), keep=keep, drop=drop))
        for text in islice(texts, MOST_ASKED)
    }


def _refined(post: Post, answers: Mapping[str, list[float] | ReplyError]) -> Refined | ReplyError:
    if not answers:
        unrefined = any(reply.text for reply in post.replies)
        return Refined(post, "The replies were not refined, because the post has no text." if unrefined else None)
    errors = {text: answer for text, answer in answers.items() if isinstance(answer, ReplyError)}
    cause = next(iter(errors.values()), None)
    if len(errors) == len(answers) > 1:
        return ReplyError(f"No reply could be refined. {cause}")
    keep = {text for text, answer in answers.items() if isinstance(answer, ReplyError) or answer[0] >= answer[1]}
    texts = [reply.text for reply in post.replies if reply.text]
    notes = []
    if (kept := sum(text in keep for text in texts)) < len(texts):
        notes.append(f"Refining kept {kept:,} of {len(texts):,} replies.")
    if unasked := sum(text not in answers for text in texts):
        notes.append(f"It asked about the {len(answers)} most relevant, and dropped {unasked:,} without asking.")
    if failed := sum(text in errors for text in texts):
        notes.append(f"Refining failed on {failed:,} of {len(texts):,} replies and kept them. {cause}")
    places = [at for at, reply in enumerate(post.replies) if not reply.text or reply.text in keep]
    return Refined(replace(post, replies=pruned(post.replies, places)), " ".join(notes) or None)

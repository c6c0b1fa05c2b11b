"""What a run would cost, found without putting anything to the model."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, islice

from veracity.detect.prompting.asking import REASONING, Case
from veracity.detect.prompting.refining import refining_prompts
from veracity.detect.prompting.voting import Voting
from veracity.models.prompts import Prompt
from veracity.records.posts import Post

_BATCH = 256


@dataclass(frozen=True, slots=True)
class Bill:
    """Replies that are already cached are counted too. A thread is counted as it is before refining."""

    prompt: str  # for the first post
    posts: int
    calls: int  # if the first orders settle every post
    most_calls: int  # if they settle none
    tokens: int  # in the prompts of `calls`
    most_tokens: int
    too_long: int  # posts


def bill(voting: Voting, posts: Iterable[Post], rounds: tuple[int, int] | None = None) -> Bill:
    """`rounds` is the fewest and the most blocks of orders for each post, if not those of a vote."""
    asker, refiner, block = replace(voting.asker, refiner=None), voting.asker.refiner, voting.blocks[0]
    first, count, too_long = "", 0, 0
    calls = tokens = refining_calls = refining_tokens = 0
    examples: set[int] = set()

    def sizes(case: Case) -> list[int]:
        found = list(map(asker.model.size, asker.prompts(case, block[0])))
        return ([*found, found[0] + REASONING // 2] if asker.prompting.instruction == "cot" else found) * len(block)

    stream = iter(posts)
    batches = iter(lambda: list(islice(stream, _BATCH)), [])
    for number, batch in enumerate(chain([[] if asker.prompting.raw else voting.references], batches)):
        new_examples: list[Post] = []
        for case in asker.cases(batch):
            if isinstance(case, Case):
                new_examples += [asker.shots.examples[at][0] for at in case.examples if at not in examples]
                examples.update(case.examples)
                own = sizes(case)
                calls, tokens = calls + len(own), tokens + sum(own)
                if number:
                    first = first or _spelt(asker.prompts(case, block[0])[0])
                    too_long += not asker.fits(case)
        count += len(batch) if number else 0
        if refiner:
            questions = refining_prompts([*batch, *new_examples], asker.wording.phrases)
            refining_calls += len(questions)
            refining_tokens += sum(map(refiner.size, questions))
    fewest, most = rounds or (1, len(voting.blocks))
    return Bill(
        first,
        count,
        calls * fewest + refining_calls,
        calls * most + refining_calls,
        tokens * fewest + refining_tokens,
        tokens * most + refining_tokens,
        too_long,
    )


def _spelt(prompt: Prompt) -> str:
    turns = [("system", prompt.instruction)]
    for text, reply in prompt.examples:
        turns += [("user", text), ("assistant", reply)]
    return "\n".join(f"[{role}]\n{text}" for role, text in [*turns, ("user", prompt.text)])

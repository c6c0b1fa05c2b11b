"""Putting a prompt together from an instruction, examples and a post."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from veracity.detect.prompting.choices import Label
from veracity.detect.prompting.orders import Order
from veracity.detect.prompting.phrases import Phrases
from veracity.models.prompts import Prompt

Solved = Sequence[tuple[str, int]]  # examples as they are shown, each with its class


@dataclass(frozen=True, slots=True)
class Wording:
    phrases: Phrases
    labels: tuple[Label, ...]
    instruction: str
    number: int  # of the opening

    @property
    def options(self) -> list[str]:
        """What a reply may be."""
        if self.instruction == "binary":
            return [self.phrases("yes"), self.phrases("no")]
        return [label.word for label in self.labels]

    def prompt(self, order: Order, solved: Solved, guide: str) -> Prompt:
        """All but the post. `guide` explains how threads are shown. A yes/no question has one label for its order."""
        say = self.phrases
        defined = [] if self.instruction == "vanilla" else [self.labels[code] for code in order]
        definitions = [
            say("definition", label=each.word, definition=each.definition) for each in defined if each.definition
        ]
        middle = [*definitions, guide, say("caution")]
        if self.instruction == "binary":
            [asked] = order
            lines = [say("question", label=self.labels[asked].word), *middle, say("answer_question")]
            turns = [(shown, say("yes" if code == asked else "no")) for shown, code in solved]
            return Prompt(instruction=_joined(lines), examples=turns, text="")
        opening = say(f"opening_{self.number}", labels=self._listed(order))
        turns = [(shown, self.labels[code].word) for shown, code in solved]
        if self.instruction != "cot":
            return Prompt(instruction=_joined([opening, *middle, say("answer")]), examples=turns, text="")
        # As turns of the chat, bare labels would teach the model to skip its reasoning.
        listed = _joined(say("solved_post", post=shown, label=word) for shown, word in turns)
        return Prompt(instruction=_joined([opening, *middle, listed and say("solved", examples=listed)]), text="")

    def about(self, prompt: Prompt, shown: str) -> Prompt:
        return replace(prompt, text=f"{shown}\n{self.phrases('think')}" if self.instruction == "cot" else shown)

    def concluding(self, prompt: Prompt, order: Order, reasoning: str) -> Prompt:
        """The label is asked for apart, so that none is ever picked out of free text."""
        text = self.phrases("conclude", labels=self._listed(order))
        return replace(prompt, examples=[(prompt.text, reasoning)], text=text)

    def _listed(self, order: Order) -> str:
        return self.phrases("separator").join(self.labels[code].word for code in order)


def _joined(lines: Iterable[str]) -> str:
    return "\n".join(filter(None, lines))

"""The choices that a user makes when training."""

from dataclasses import dataclass

from veracity.detect.methods import METHODS
from veracity.detect.prompting.choices import Label, Prompting
from veracity.detect.threads.window import WHOLE, Window
from veracity.records.errors import InputError


@dataclass(frozen=True, slots=True)
class Settings:
    method: str = "auto"
    encoder: str | None = None  # a Hugging Face name or a folder
    clean: bool = False  # drop links, mentions, hashtags, emoji, numbers and English stop words first
    budget: float | None = None  # seconds
    epochs: int | None = None  # at most
    seed: int = 0
    features: tuple[str, ...] = ()  # the other columns to learn from
    window: Window = WHOLE  # of each thread
    ignore: tuple[str, ...] = ()  # parts of a thread
    tune_on: str | None = None  # "posts" or "events"; by default, events for threads
    prompting: Prompting | None = None
    labels: tuple[Label, ...] = ()  # as a prompt names and defines them, in the order that the user listed
    pairs: bool = False  # whether the posts stand for summaries with their sources, and their events for the sources

    def check(self) -> None:
        """Refuses a setting that the method would ignore."""
        if self.method not in METHODS:
            raise InputError(f"There is no method {self.method!r}. The methods are: {', '.join(METHODS)}.")
        for option in ("budget", "epochs"):
            if (value := getattr(self, option)) is not None and not value > 0:
                raise InputError(f"--{option} must be more than 0.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"--seed must be from 0 to {2**32 - 1}.")
        if not {"replies", "structure"}.issuperset(self.ignore):
            raise InputError("--ignore takes replies or structure. Repeat it for both.")
        if self.tune_on not in (None, "posts", "events"):
            raise InputError("--tune-on takes posts or events.")
        if self.prompting:
            self.prompting.check()
        elif self.method == "prompt":
            raise InputError("The method prompt needs --llm, with the name of a language model.")
        for option in ("encoder", "clean", "budget", "epochs", "features", "ignore", "prompting"):
            if getattr(self, option) and option not in METHODS[self.method].options:
                heeding = ", ".join(name for name, method in METHODS.items() if option in method.options)
                spelt = {"features": "feature", "prompting": "llm"}.get(option, option)
                raise InputError(f"--{spelt} does not apply to the method {self.method}. It is for: {heeding}.")

"""The methods by name. Each is imported only when it is used."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from veracity.detect.protocol import Detector


class Method(NamedTuple):
    home: str
    options: tuple[str, ...] = ()  # which of the settings it heeds, besides the seed

    def detector(self) -> "type[Detector]":
        module, _, name = self.home.rpartition(".")
        found: type[Detector] = getattr(import_module(f"veracity.detect.{module}"), name)
        return found


METHODS = {
    "auto": Method("cascade.Auto", ("features", "ignore", "budget")),
    "fast": Method("cascade.Fast", ("features", "ignore")),
    "logistic": Method("classic.logistic.Logistic", ("clean",)),
    "dense": Method("classic.dense.Dense", ("clean", "epochs", "budget")),
    "rnn": Method("classic.rnn.Rnn", ("clean", "epochs", "budget")),
    "bigcn": Method("classic.bigcn.BiGcn", ("clean", "epochs", "budget")),
    "finetune": Method("classic.finetune.Finetuned", ("encoder", "epochs", "budget")),
    "frozen": Method("classic.finetune.Frozen", ("encoder", "epochs", "budget")),
    "prompt": Method("prompting.detector.Prompted", ("prompting", "labels")),
    "majority": Method("floors.Majority"),
    "random": Method("floors.Random"),
}

"""Does a premise entail a hypothesis, contradict it, or neither?"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from veracity.models.hub import model_version
from veracity.models.network import Network
from veracity.models.windows import windows

QUICK = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
CAREFUL = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
STRICT = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"  # doubts much, but is slow to take a changed word for a synonym
MULTILINGUAL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"

_LABELS = ("entailment", "contradiction", "neutral")


class Entailment:
    def __init__(self, name: str) -> None:
        self._network = Network(name)
        # A model with two classes only says whether it is entailed, and the rest counts as neither.
        numbers = self._network.config["label2id"]
        self._meanings = np.zeros((len(numbers), len(_LABELS)), np.float32)
        for label, number in numbers.items():
            self._meanings[number, _LABELS.index("neutral" if label == "not_entailment" else label)] = 1
        self.version = model_version(name)

    def read(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        """For each (premise, hypothesis), the probabilities of entailment, contradiction and neither.

        Of a long premise, the window that says most counts.
        """
        distinct = {pair: at for at, pair in enumerate(dict.fromkeys(pairs))}
        inputs, owners = windows(self._network.tokenizer, list(distinct), "context first")
        found = np.full((len(distinct), 3), np.inf, np.float32)
        for owner, chances in zip(
            owners, self._network.logits(inputs).softmax(1).numpy() @ self._meanings, strict=True
        ):
            if chances[2] < found[owner, 2]:
                found[owner] = chances
        return found[[distinct[pair] for pair in pairs]]


@cache
def entailment(name: str) -> Entailment:
    return Entailment(name)

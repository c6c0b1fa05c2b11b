"""A model's state after the starts of recent prompts, so that an instruction and its examples are read once."""

from veracity.models.local.layers import Runner
from veracity.models.local.options import Ids
from veracity.models.local.tree import State, Tree

MOST_BYTES = 1 << 30
MOST_STARTS = 256  # each is compared with a new one


class Starts:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._states: dict[Ids, State] = {}  # the most recently used last

    def __contains__(self, start: Ids) -> bool:
        return start in self._states

    def state(self, start: Ids) -> State:
        if start in self._states:
            self._states[start] = self._states.pop(start)
        else:
            self._states[start] = self._read(start)
            while len(self._states) > MOST_STARTS or (len(self._states) > 1 and self._bytes() > MOST_BYTES):
                del self._states[next(iter(self._states))]
        return self._states[start]

    def _read(self, start: Ids) -> State:
        """Goes on from as much of a known start as agrees with this one."""
        nearest = max(self._states, key=lambda known: shared_length(known, start), default=())
        known = shared_length(nearest, start)
        state = [(k[:, :, :known].clone(), v[:, :, :known].clone()) for k, v in self._states[nearest]] if known else []
        tree = Tree(self._runner, state)
        if known < len(start):
            tree.read([tree.add(start[known:])], [0])
        return tree.state

    def _bytes(self) -> int:
        return sum(keys.nbytes + values.nbytes for state in self._states.values() for keys, values in state)


def shared_length(one: Ids, other: Ids) -> int:
    if one[: len(other)] == other:
        return len(other)
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), len(one))

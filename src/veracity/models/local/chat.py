"""A chat model. Prompts with the same start are read together as a tree, where the model's layers allow it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import transformers
from torch import Tensor

from veracity.models.local.model import BATCH_ROWS, LocalModel, Rows
from veracity.models.local.options import Ids, Options
from veracity.models.local.starts import Starts, shared_length
from veracity.models.local.template import ChatTemplate
from veracity.models.local.tree import Tree, tree_reach
from veracity.models.local.writing import Writing
from veracity.models.prompts import Decoding, Prompt
from veracity.records.errors import ReplyError

Groups = list[tuple[Ids, Rows]]  # rows by their start
_PASSES_BEFORE_WRITING = 8  # a step reads all the weights, however few replies it serves, so these trees are larger


class Chat(LocalModel):
    _loader = transformers.AutoModelForCausalLM

    def __init__(self, name: str, config: Any) -> None:
        super().__init__(name, config)
        self._template = ChatTemplate(name, self._tokenizer, self._control_tokens)

    @cached_property
    def _starts(self) -> Starts:
        return Starts(self._runner)

    def _is_standard(self, model: Any) -> bool:
        return tree_reach(model) > 0

    def _encode(self, prompt: Prompt) -> Ids:
        return self._template.encode(prompt)

    def _logits(self, prompts: Sequence[Prompt], rows: Rows, options: Options) -> Iterator[tuple[list[int], Tensor]]:
        groups, plain = self._grouped(prompts, rows, max(map(len, options.forks)))
        for start, group in groups:
            for tree, ends in self._trees(start, group, self._runner.step, self._runner.step):
                nodes = [tree.add(fork, end) for end in ends.values() for fork in options.forks]
                yield list(ends), tree.read(nodes, options.tokens).view(len(ends), len(options.forks), -1)
        for at, ids in plain.items():
            yield [at], options.at_forks(self._logits_along(ids, stem, options.tokens) for stem in options.stems)

    def _logits_of_reply(self, rows: Rows, reply: Ids) -> Iterator[tuple[int, Tensor]]:
        first, last = min(rows.values()), max(rows.values())
        start = first[: shared_length(first[:-1], last)]
        for at, ids in rows.items():
            if len(ids) + len(reply) > tree_reach(self._runner.model):
                yield at, self._logits_along(ids, reply[:-1], None)[0]
            else:
                tree = Tree(self._runner, self._starts.state(start))
                end = tree.add(ids[len(start) :] + reply[:-1])
                yield at, tree.read(range(end + 1 - len(reply), end + 1))

    def _logits_along(self, ids: Ids, stem: Ids, tokens: list[int] | None) -> Tensor:
        whole, kept = self._runner.tensor([ids + stem]), len(stem) + 1
        return self._runner.logits(tokens, input_ids=whole, logits_to_keep=kept, use_cache=False)[:, -kept:]

    def _write(
        self, prompts: Sequence[Prompt], rows: Rows, decoding: Decoding
    ) -> Iterator[tuple[int, str | ReplyError]]:
        groups, plain = self._grouped(prompts, rows, decoding.max_tokens)
        for start, group in _with_singles_joined(groups):
            for tree, ends in self._trees(start, group, _PASSES_BEFORE_WRITING * self._runner.step, BATCH_ROWS):
                writing = Writing([rows[at] for at in ends], decoding, self._tokenizer, self._ends)
                yield from zip(ends, writing.in_tree(tree, list(ends.values())), strict=True)
        yield from super()._write(prompts, plain, decoding)

    def _grouped(self, prompts: Sequence[Prompt], rows: Rows, reply: int) -> tuple[Groups, Rows]:
        """The rows by their start, and those that are beyond the reach of a tree."""
        groups: defaultdict[Ids, Rows] = defaultdict(dict)
        plain, reach = {}, tree_reach(self._runner.model)
        for at, ids in rows.items():
            if len(ids) + reply > reach:
                plain[at] = ids
            else:
                groups[ids[: shared_length(ids[:-1], self._template.opening(prompts[at]))]][at] = ids
        # Known starts come first: a new one could push them out of memory.
        return sorted(groups.items(), key=lambda group: (group[0] not in self._starts, group[0])), plain

    def _trees(self, start: Ids, rows: Rows, tokens: int, most_rows: int) -> Iterator[tuple[Tree, dict[int, int]]]:
        """Unread trees with the node at which each row ends. In a large one, most attention is masked."""
        waiting = sorted(rows, key=rows.__getitem__, reverse=True)  # neighbours share their first tokens
        state = self._starts.state(start)
        while waiting:
            tree = Tree(self._runner, state)
            ends: dict[int, int] = {}
            while waiting and len(tree) < tokens and len(ends) < most_rows:
                at = waiting.pop()
                ends[at] = tree.add(rows[at][len(start) :])
            yield tree, ends


def _with_singles_joined(groups: Groups) -> Groups:
    """Prompts that each have examples of their own are still written together, after what they do share."""
    starts = [start for start, group in groups if len(group) == 1]
    singles = {at: ids for _, group in groups if len(group) == 1 for at, ids in group.items()}
    joined = [(starts[0][: shared_length(min(starts), max(starts))], singles)] if singles else []
    return [(start, group) for start, group in groups if len(group) > 1] + joined

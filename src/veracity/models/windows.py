"""Pairs of texts that are too long for a model are read in overlapping windows, never cut."""

from collections.abc import Sequence
from typing import Literal

from tokenizers import Encoding, Tokenizer

from veracity.models.network import WINDOW
from veracity.records.errors import InputError

LONGEST_STATEMENT = 380  # tokens
_OVERLAP = 48
_MARKS = 3  # tokens that open, part and close a pair


def windows(
    tokenizer: Tokenizer, pairs: Sequence[tuple[str, str]], order: Literal["context first", "context last"]
) -> tuple[list[Encoding], list[int]]:
    """Model inputs for each (context, statement), every one with the whole statement, and the pair each belongs to."""
    contexts = tokenizer.encode_batch([context for context, _ in pairs], add_special_tokens=False)
    statements = tokenizer.encode_batch([statement for _, statement in pairs], add_special_tokens=False)
    inputs, owners = [], []
    for at, (context, statement) in enumerate(zip(contexts, statements, strict=True)):
        if len(statement) > LONGEST_STATEMENT:
            raise InputError(
                f"A statement of {len(statement)} tokens is too long to judge in one piece: the limit is "
                f"{LONGEST_STATEMENT}. Split it into shorter sentences."
            )
        context.truncate(WINDOW - _MARKS - len(statement), _OVERLAP)
        parts = [context, *context.overflowing]
        for part in parts:
            pair = (part, statement) if order == "context first" else (statement, part)
            inputs.append(tokenizer.post_process(*pair))
            owners.append(at)
    return inputs, owners

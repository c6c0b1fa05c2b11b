"""From the units that a model reads to the tokens that a person is shown."""

from typing import NamedTuple

import numpy as np

from veracity.measure.scores import Floats
from veracity.text.tokens import Places, Tokens


class Spans(NamedTuple):
    owners: Places
    starts: Places  # offsets into the owner's text
    ends: Places

    @classmethod
    def of(cls, tokens: Tokens) -> "Spans":
        origins = tokens.edges[tokens.owners] + 1
        return cls(tokens.owners, tokens.starts - origins, tokens.ends - origins)


def token_pulls(tokens: Tokens, spans: Spans, pulls: Floats) -> Floats:
    """[token, class]: each span's pull, shared evenly among the tokens that it covers."""
    shown = np.diff(tokens.firsts)[spans.owners] > 0
    owners, starts, ends = (part[shown] for part in spans)
    firsts = tokens.at(owners, starts)
    counts = tokens.at(owners, np.maximum(starts, ends - 1)) - firsts + 1
    covered = np.repeat(firsts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
    found = np.zeros((len(tokens), pulls.shape[1]))
    np.add.at(found, covered, np.repeat(pulls[shown] / counts[:, None], counts, axis=0))
    return found

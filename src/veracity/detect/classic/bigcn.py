"""Bi-GCN (Bian et al. 2020): graph convolutions down a thread's tree and up it."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint
from torch_geometric.nn import SimpleConv, global_add_pool
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import dropout_edge

from veracity.detect.classic.cleaning import texts_of
from veracity.detect.classic.forest import Forest, reply_texts
from veracity.detect.classic.sparse import OnTerms, SparseLinear, entries, entry_pulls
from veracity.detect.classic.terms import Tfidf
from veracity.detect.classic.training import Clock, Recipe, chances, seeded, train
from veracity.detect.protocol import Explained, Lesson
from veracity.measure.scores import Floats
from veracity.models.hardware import device
from veracity.records.posts import Post
from veracity.text.tokens import Tokens

_WORDS = 5000
_WIDTH = 64
_DROP_EDGE, _DROPOUT = 0.2, 0.5
_RATE = 1.5e-3
_RECIPE = Recipe(epochs=30, least_steps=300, batch=32)
_LOAD = 30_000  # nodes in one pass


class _Direction(nn.Module):
    """Two graph convolutions, each followed by the root's features from the layer before, and the mean of the nodes."""

    def __init__(self, terms: int, upward: bool) -> None:
        super().__init__()
        self.upward = upward
        self.first = SparseLinear(terms, _WIDTH)
        # The second layer's weights, in two parts: concat(H, root) W = H W' + root W''.
        self.second, self.second_root = nn.Linear(_WIDTH, _WIDTH, bias=False), SparseLinear(terms, _WIDTH)
        self.first_bias, self.second_bias = (nn.Parameter(torch.zeros(_WIDTH)) for _ in range(2))
        self.spread = SimpleConv()
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, forest: Forest, source_values: Tensor) -> Tensor:
        threads = len(forest.sizes)
        owners, edges = (torch.tensor(part, device=device()) for part in forest.links())
        counts = torch.tensor(np.pad(forest.counts, (threads, 0), constant_values=1), device=device()).float()
        edges, _ = dropout_edge(edges.flip(0) if self.upward else edges, _DROP_EDGE, training=self.training)
        adjacency = gcn_norm(edges, counts[edges[0]], len(owners))

        nodes = torch.cat([self.first(forest.sources, source_values), self.first(forest.replies)])
        first = (self.spread(nodes, *adjacency) + self.first_bias).relu()
        # The root's words are never copied to its nodes, so dropout hides the same ones from all of a thread's nodes.
        # The original draws them anew for each node.
        roots = self.second_root(forest.sources, self.dropout(source_values))
        nodes = self.second(self.dropout(first)) + roots.index_select(0, owners)
        second = (self.spread(nodes, *adjacency) + self.second_bias).relu()
        shares = counts / global_add_pool(counts, owners, threads)[owners]
        return torch.cat([global_add_pool(second * shares[:, None], owners, threads), first[:threads]], 1)


class _Network(nn.Module):
    def __init__(self, terms: int, classes: int) -> None:
        super().__init__()
        self.down, self.up = _Direction(terms, upward=False), _Direction(terms, upward=True)
        self.head = nn.Linear(4 * _WIDTH, classes)
        self.to(device()).eval()

    def forward(self, forest: Forest) -> Tensor:
        parts = list(forest.parts(_LOAD))
        # A batch of several passes is worked out again for its gradient, to hold only one of them in memory.
        again = self.training and len(parts) > 1
        given = ((part, entries(part.sources)) for part in parts)
        return torch.cat(
            [checkpoint(self.one_pass, *each, use_reentrant=False) if again else self.one_pass(*each) for each in given]
        )

    def one_pass(self, forest: Forest, source_values: Tensor) -> Tensor:
        scores: Tensor = self.head(torch.cat([self.down(forest, source_values), self.up(forest, source_values)], 1))
        return scores


class BiGcn(OnTerms[_Network]):
    _build = _Network

    def fit(self, lesson: Lesson) -> None:
        clock, cleaned = Clock.share(self), self.settings.clean
        texts = texts_of(lesson.posts, cleaned) + reply_texts(lesson.posts, cleaned)
        self._tfidf = Tfidf.learn(texts, _WORDS, pairs=False)
        forest = self._forest(lesson.posts)
        with seeded(self.settings.seed):
            self._network = network = _Network(self._tfidf.width, lesson.classes)
            rates = [(network.down, _RATE), (network.up, _RATE / 5), (network.head, _RATE)]  # a fifth, as the original
            report = train(
                network, rates, lambda rows: network(forest.take(rows)), lesson, _RECIPE, clock, self.settings.epochs
            )
        self._facts = {"terms": self._tfidf.width - 1, "classes": lesson.classes} | report

    def probabilities(self, posts: Sequence[Post]) -> Floats:
        with torch.no_grad():
            return chances(self._network(self._forest(posts)))

    def explain(self, posts: Sequence[Post]) -> Explained:
        """Gradient times input, for the words of the source."""
        passes = self._forest(posts).parts(_LOAD)
        found = [entry_pulls(part.sources, partial(self._network.one_pass, part)) for part in passes]
        probabilities, pulls = (np.concatenate(each) for each in zip(*found, strict=True))
        texts, tokens = texts_of(posts, self.settings.clean), Tokens(texts_of(posts))
        return Explained(probabilities, tokens, self._tfidf.token_pulls(tokens, texts, pulls))

    def _forest(self, posts: Sequence[Post]) -> Forest:
        return Forest.of(posts, self._tfidf, self.settings.clean)

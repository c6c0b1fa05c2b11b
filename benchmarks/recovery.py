"""Prompt recovery, on the model-written pairs of cases/instructions.jsonl.

python benchmarks/recovery.py measure dev|test: how often the first hypothesis, or any, is right, from end to end.
python benchmarks/recovery.py decoys dev|test: how often a model alone tells the false words from true ones.
python benchmarks/recovery.py fit: the likelihood's weight in verify/summaries/recovery.py, from the decoys of dev.
"""

import sys
import time
from dataclasses import replace

import numpy as np
from cases import rows
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from veracity.models.language import language_model
from veracity.records.summaries import Comparison, Error, Flaw, Pair
from veracity.text.sentences import sentence_spans
from veracity.verify.summaries import recovery
from veracity.verify.summaries.comparer import Comparer

MODELS = ["HuggingFaceTB/SmolLM2-135M-Instruct", "google/flan-t5-base"]


def pair_of(row):
    return Pair(row["id"], row["source"], row["summary"])


def wrong_words(row):
    [span] = row["spans"]
    return span["start"], span["end"]


def overlap(one, other):
    return one[0] < other[1] and other[0] < one[1]


def hits(row, result):
    """For each hypothesis, whether its kind is right, and whether each of its demands also touches the wrong words."""
    if not isinstance(result, Comparison) or not result.prompts:
        return []
    flaws = {each.instruction: each.flaws for each in recovery.candidates(result)}
    return [
        (kind, kind and all(overlap((flaw.start, flaw.end), wrong_words(row)) for flaw in flaws[each.instruction]))
        for each in result.prompts
        for kind in [each.kind == row["error"]]
    ]


def measure(split):
    """A summary that is taken for faithful counts as a miss."""
    cases = rows("instructions", split)
    pairs = [pair_of(row) for row in cases]
    comparisons = Comparer().compare(pairs)
    print(f"{sum(getattr(each, 'label', '') == 'unfaithful' for each in comparisons)} of {len(cases)} found unfaithful")
    print("| ranked by | kind, first | kind, any | kind and fact, first | kind and fact, any | CPU seconds |")
    for name in [None, *MODELS]:
        began = time.process_time()
        results = recovery.recover(pairs, comparisons, name and language_model(name))
        found = [hits(row, result) for row, result in zip(cases, results, strict=True)]
        counts = [sum(any(hit[what] for hit in own[:top]) for own in found) for what in (0, 1) for top in (1, None)]
        print(f"| {name or 'findings'} | {' | '.join(map(str, counts))} | {time.process_time() - began:.0f} |")


def gains_with_decoys(name, split):
    """For each case, [candidate, (gain, cost)]: first the false words, and then each true sentence."""
    llm, found = language_model(name), []
    for row in rows("instructions", split):
        summary, wrong = row["summary"], wrong_words(row)
        spans = [wrong, *(span for span in sentence_spans(summary) if not overlap(span, wrong))]
        flaw = Flaw(0, 0, "", Error(row["error"]), 0.5, "", None, None, None)
        considered = [recovery.candidate((replace(flaw, start=a, end=b, text=summary[a:b]),), 0) for a, b in spans]
        found.append(np.array(recovery.likelihood_gains(pair_of(row), considered, llm)))
    return found


def decoys(split):
    print("| model | cases | by chance | by likelihood | with the cost of quoting |")
    for name in MODELS:
        found = gains_with_decoys(name, split)
        right = [sum((gains @ [1, -cost]).argmax() == 0 for gains in found) for cost in (0, 1)]
        print(f"| {name} | {len(found)} | {sum(1 / len(gains) for gains in found):.1f} | {right[0]} | {right[1]} |")


def fit():
    found = [gains for name in MODELS for gains in gains_with_decoys(name, "dev")]
    best = minimize_scalar(lambda weight: -sum(log_softmax(gains @ [weight, -weight])[0] for gains in found))
    print(f"LIKELIHOOD_WEIGHT = {best.x:.2f}")


if __name__ == "__main__":
    {"measure": measure, "decoys": decoys, "fit": fit}[sys.argv[1]](*sys.argv[2:])

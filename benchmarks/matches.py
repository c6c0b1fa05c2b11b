"""Earlier fact-checks, on a folder with corpus, train, dev and test as .jsonl.gz.

    matches.py fit DATA WORK      prints the constants of evidence/matching/scores.py, fitted on train, and figures
    matches.py SPLIT DATA WORK    measures what `veracity match` gives on that split

WORK keeps the index and the signals between runs. Empty it after a change to the search or the signals.
"""

import gzip
import json
import sys
import time
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

import veracity
from veracity.evidence.matching.matcher import Matcher, readings
from veracity.evidence.matching.scores import english_signals, log_odds, multilingual_signals
from veracity.evidence.matching.text import cleaned
from veracity.measure.resampling import bootstrap
from veracity.text.words import words

COST = 0.01  # of MRR@5 on train, that the threshold may take
MULTILINGUAL_ROWS = 200  # two constants need no more
ABSENT = -1e3  # the fit of a removed document


def read(data, name):
    with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def with_copies(data, rows):
    """The ids that are relevant to each row, with those that repeat such a claim word for word but are not marked."""
    claims, copies = {row["id"]: tuple(words(row["text"])) for row in read(data, "corpus")}, {}
    for name, claim in claims.items():
        copies.setdefault(claim, []).append(name)
    return [{copy for name in row["relevant"] for copy in copies[claims[name]]} for row in rows]


def signals(data, work, split):
    """English and multilingual signals as [row, candidate, signal], and which candidates are right."""
    file = work / f"{split}.npz"
    if not file.exists():
        rows = read(data, split)
        shortlists = Matcher(work / "index", None).shortlists([cleaned(row["text"]) for row in rows])
        right = [
            [each.passage.document in ids for each in own]
            for own, ids in zip(shortlists, with_copies(data, rows), strict=True)
        ]

        def measured(measure, chosen):
            pairs = [[each.pair for each in readings(own)] for own in chosen]
            distinct = list(dict.fromkeys(pair for own in pairs for pair in own))
            found = dict(zip(distinct, measure(distinct), strict=True))
            return [[found[pair] for pair in own] for own in pairs]

        usual = [at for at, own in enumerate(shortlists) if len(own) == np.median(list(map(len, shortlists)))]
        chosen = [shortlists[at] for at in usual]  # without the few long or foreign texts, whose lists are longer
        multilingual = measured(multilingual_signals, chosen[:MULTILINGUAL_ROWS])
        np.savez(file, measured(english_signals, chosen), multilingual, [right[at] for at in usual])
    return np.load(file).values()


def both_ways(fits, right):
    """Each row twice: as it is, and with its right documents removed."""
    return np.concatenate([fits, np.where(right, ABSENT, fits)]), np.concatenate([right, np.zeros_like(right)])


def log_loss(fits, right, rivalry):
    fits, right = both_ways(fits, right)
    odds = log_odds(fits, rivalry)
    return np.logaddexp(0, np.where(right, -odds, odds)).sum(1).mean()


def reciprocal_ranks(hits):
    return np.array([next((1 / rank for rank, hit in enumerate(own[:5], 1) if hit), 0) for own in hits])


def mean_rank(scores, right, threshold):
    order = np.argsort(-scores, 1, kind="stable")
    return reciprocal_ranks(np.take_along_axis(right & (scores >= threshold), order, 1)).mean()


def report(name, fits, right, rivalry, thresholds):
    scores, labels = both_ways(fits, right)
    scores = expit(log_odds(scores, rivalry))
    present, removed = np.split(scores, 2)
    best, best_right = scores.max(1), labels[np.arange(len(scores)), scores.argmax(1)]
    bins = (best * 10).astype(int)
    error = sum(abs((best - best_right)[bins == each].sum()) for each in set(bins)) / len(best)
    print(f"{name}: {len(fits)} rows, calibration error of the best score {error:.3f}")
    for threshold in thresholds:
        print(
            f"  from {threshold:.3f}: MRR@5 with copies {100 * mean_rank(present, right, threshold):.1f}, "
            f"right match withheld {((present * right).max(1)[right.any(1)] < threshold).mean():.1%}, "
            f"no match once it is removed {(removed.max(1) < threshold).mean():.1%}"
        )


def fit(data, work):
    english, multilingual, right = signals(data, work, "train")
    found, spread = right.any(1), english[..., :-1].std((0, 1))
    scaled = english[found, :, :-1] / spread

    def ranking_loss(weights):
        fits = scaled @ weights
        return (logsumexp(fits, 1) - logsumexp(fits, 1, b=right[found])).mean() + 1e-3 * weights @ weights

    # The order first, and then a scale that makes it a probability.
    mix = minimize(ranking_loss, np.ones(len(spread))).x / spread
    fits = english[..., :-1] @ mix
    scale, bias, rivalry = minimize(lambda x: log_loss(x[0] * fits + x[1], right, x[2]), [1, -fits.mean(), 1]).x
    weights, few = np.array([*(scale * mix), bias]).round(3), right[: len(multilingual)]
    others = minimize(lambda x: log_loss(multilingual @ x, few, rivalry), [10, -6]).x.round(3)
    scores = expit(log_odds(english @ weights, rivalry))
    least = mean_rank(scores, right, 0) - COST
    threshold = max(each for each in np.arange(0, 0.5, 0.005) if mean_rank(scores, right, each) >= least)
    print(f"ENGLISH_WEIGHTS = {(*weights.tolist(),)}\nMULTILINGUAL_WEIGHTS = {(*others.tolist(),)}")
    print(f"RIVALRY = {rivalry:.3f}\nMIN_SCORE = {threshold:.3f}")
    for split in ("train", "dev"):
        english, multilingual, right = signals(data, work, split)
        report(split, english @ weights, right, rivalry, (0, threshold, 0.1, 0.5))
    report("dev, multilingual encoder", multilingual @ others, right[: len(multilingual)], rivalry, (threshold, 0.5))


def measure(data, work, split):
    rows = read(data, split)
    veracity.match(rows[0]["text"], work / "index")  # loads the models
    start = time.process_time()
    results = list(veracity.match_many([row["text"] for row in rows], work / "index"))
    print(f"{split}: {len(rows)} texts, {len(rows) / (time.process_time() - start):.1f} a second of processor time")
    found = [getattr(result, "matches", ()) for result in results]
    marked = [row["relevant"] for row in rows]
    for name, lists, relevant in (
        ("MRR@5", found, marked),
        ("with equal scores in reverse", [sorted(own, key=lambda each: each.score)[::-1] for own in found], marked),
        ("with copies counted as right", found, with_copies(data, rows)),
    ):
        ranks = 100 * reciprocal_ranks(
            [each.id in ids for each in own] for own, ids in zip(lists, relevant, strict=True)
        )
        [mean] = bootstrap(lambda w, ranks=ranks: (w @ ranks / w.sum(1))[:, None], np.arange(len(rows)), 2000, 0)
        print(f"  {name} {mean.value:.1f} ({mean.low:.1f} to {mean.high:.1f})")
    opposite = sum(bool(own and own[0].opposite) for own in found)
    print(f"  no match {sum(not own for own in found)}, best match marked opposite {opposite}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    task, data, work = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    veracity.index(data / "corpus.jsonl.gz", work / "index")
    fit(data, work) if task == "fit" else measure(data, work, task)

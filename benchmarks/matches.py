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
from veracity.evidence.matching.matcher import Matcher, readings, worth_reading
from veracity.evidence.matching.scores import english_signals, log_odds, multilingual_signals, quick_signals
from veracity.evidence.matching.text import cleaned
from veracity.studies.rankings import figures
from veracity.studies.tables import percent
from veracity.text.words import words

COST = 0.001  # of MRR@5 on train, that each of the two thresholds may take
THRESHOLDS = [0, *(digit / 10**places for places in range(6, 0, -1) for digit in range(1, 10))]
MULTILINGUAL_ROWS = 200  # two constants need no more
ABSENT = -1e3  # the fit of a removed document, and of the padding of a short list


def read(data, name):
    with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def with_copies(data, rows):
    """The ids that are relevant to each row, with those that repeat such a claim word for word but are not marked."""
    claims, copies = {row["id"]: tuple(words(row["text"])) for row in read(data, "corpus")}, {}
    for name, claim in claims.items():
        copies.setdefault(claim, []).append(name)
    return [{copy for name in row["relevant"] for copy in copies[claims[name]]} for row in rows]


def searched(data, work, split):
    """Each row's candidates, with its relevant ids. The few long or foreign texts are left out."""
    rows = read(data, split)
    searches = Matcher(work / "index", None).searches([cleaned(row["text"]) for row in rows])
    return [
        (own[0], ids)
        for own, ids in zip(searches, with_copies(data, rows), strict=True)
        if len(own) == 1 and any(each.english for each in own[0])
    ]


def table(rows, measure):
    """Signals as [row, candidate, signal], padded with NaN, and which candidates are right. Copies count once."""
    lists = [[each for each, reading in zip(own, readings(own), strict=True) if each is reading] for own, _ in rows]
    present = np.arange(max(map(len, lists))) < np.array(list(map(len, lists)))[:, None]
    found = measure([each for own in lists for each in own])
    signals, right = np.full((*present.shape, found.shape[1]), np.nan), np.zeros_like(present)
    signals[present] = found
    right[present] = [each.passage.document in ids for own, (_, ids) in zip(lists, rows, strict=True) for each in own]
    return signals, right


def quick_weights(data, work):
    def measure(found):
        return quick_signals([each.pair for each in found], [each.rank for each in found])

    file = work / "quick.npz"
    if not file.exists():
        np.savez(file, *table(searched(data, work, "train"), measure))
    return ranking_weights(*np.load(file).values()).round(3)


def signals(data, work, split, quick):
    """The English and the multilingual `table` of the candidates that are read closely."""
    file = work / f"{split}.npz"
    if not file.exists():
        rows = [
            ([each for each in worth_reading(own, quick) if each.english], ids)
            for own, ids in searched(data, work, split)
        ]
        english = table(rows, lambda found: english_signals([each.pair for each in found]))
        others = table(rows[:MULTILINGUAL_ROWS], lambda found: multilingual_signals([each.pair for each in found]))
        np.savez(file, *english, *others)
    return np.load(file).values()


def weighed(signals, weights):
    return np.nan_to_num(signals @ weights, nan=ABSENT)


def ranking_weights(signals, right):
    found, spread = right.any(1), np.nanstd(signals, (0, 1))

    def loss(weights):
        fits = weighed(signals[found], weights / spread)
        return (logsumexp(fits, 1) - logsumexp(fits, 1, b=right[found])).mean() + 1e-3 * weights @ weights

    return minimize(loss, np.ones(len(spread))).x / spread


def both_ways(fits, right):
    """Each row twice: as it is, and with its right documents removed."""
    return np.concatenate([fits, np.where(right, ABSENT, fits)]), np.concatenate([right, np.zeros_like(right)])


def log_loss(fits, right, rivalry):
    fits, right = both_ways(fits, right)
    odds = log_odds(fits, rivalry)
    return np.logaddexp(0, np.where(right, -odds, odds)).sum(1).mean()


def mean_rank(scores, right, min_best=0, min_score=0):
    kept = (scores >= min_score) & (scores.max(1, keepdims=True) >= min_best)
    order = np.argsort(-scores, 1, kind="stable")
    rows = zip(order, right & kept, strict=True)
    return np.mean([figures(own, set(np.flatnonzero(hits)))[0] if hits.any() else 0 for own, hits in rows])


def report(name, fits, right, rivalry, thresholds):
    scores, labels = both_ways(fits, right)
    scores = expit(log_odds(scores, rivalry))
    present, removed = np.split(scores, 2)
    best, best_right = scores.max(1), labels[np.arange(len(scores)), scores.argmax(1)]
    bins = (best * 10).astype(int)
    error = sum(abs((best - best_right)[bins == each].sum()) for each in set(bins)) / len(best)
    print(f"{name}: {len(fits)} rows, calibration error of the best score {error:.3f}")
    for min_best, min_score in thresholds:
        print(
            f"  from {min_best:g} and {min_score:g}: "
            f"MRR@5 with copies as one {100 * mean_rank(present, right, min_best, min_score):.2f}, "
            f"no match {(present.max(1) < min_best).mean():.1%}, "
            f"no match once it is removed {(removed.max(1) < min_best).mean():.1%}"
        )


def fit(data, work):
    quick = quick_weights(data, work)
    english, right, multilingual, few = signals(data, work, "train", quick)
    # The order first, and then a scale that makes it a probability.
    mix = ranking_weights(english[..., :-1], right)
    start = [1, -np.nanmean(english[..., :-1] @ mix), 1]
    scale, bias, rivalry = minimize(lambda x: log_loss(weighed(english, [*x[0] * mix, x[1]]), right, x[2]), start).x
    weights = np.array([*(scale * mix), bias]).round(3)
    others = minimize(lambda x: log_loss(weighed(multilingual, x), few, rivalry), [10, -6]).x.round(3)
    scores = expit(log_odds(weighed(english, weights), rivalry))
    whole = mean_rank(scores, right)
    min_best = max(each for each in THRESHOLDS if mean_rank(scores, right, each) >= whole - COST)
    min_score = max(each for each in THRESHOLDS if mean_rank(scores, right, min_best, each) >= whole - 2 * COST)
    for name, found in (("QUICK", quick), ("ENGLISH", weights), ("MULTILINGUAL", others)):
        print(f"{name}_WEIGHTS = {(*found.tolist(),)}")
    print(f"RIVALRY = {rivalry:.3f}\nMIN_BEST = {min_best:g}\nMIN_SCORE = {min_score:g}")
    thresholds = [(0, 0), (min_best, min_score), (0.1, 0.1), (0.5, 0.5)]
    for split in ("train", "dev"):
        english, right, multilingual, few = signals(data, work, split, quick)
        report(split, weighed(english, weights), right, rivalry, thresholds)
    report("dev, multilingual encoder", weighed(multilingual, others), few, rivalry, thresholds)


def measure(data, work, split):
    rows = read(data, split)
    veracity.match(rows[0]["text"], work / "index")  # loads the models
    start = time.process_time()
    results = list(veracity.match_many([{"id": row["id"], "text": row["text"]} for row in rows], work / "index"))
    print(f"{split}: {len(rows)} texts, {len(rows) / (time.process_time() - start):.1f} a second of processor time")
    found = [getattr(result, "matches", ()) for result in results]
    backwards = [
        {"id": row["id"], "matches": [each.id for each in sorted(own, key=lambda each: each.score)[::-1]]}
        for row, own in zip(rows, found, strict=True)
    ]
    copies = [row | {"relevant": list(ids)} for row, ids in zip(rows, with_copies(data, rows), strict=True)]
    for name, run, gold in (
        ("as marked", results, rows),
        ("with equal scores in reverse", backwards, rows),
        ("with copies counted as right", results, copies),
    ):
        scores = veracity.evaluate(run, gold, resamples=2000)
        print(
            f"  {name}: MRR@5 {percent(scores.mrr_at_5)}, precision at 1 {percent(scores.precision_at_1)}, "
            f"recall at 5 {percent(scores.recall_at_5)}"
        )
    opposite = sum(bool(own and own[0].opposite) for own in found)
    print(f"  no match {sum(not own for own in found)}, best match marked opposite {opposite}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    task, data, work = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    veracity.index(data / "corpus.jsonl.gz", work / "index")
    fit(data, work) if task == "fit" else measure(data, work, task)

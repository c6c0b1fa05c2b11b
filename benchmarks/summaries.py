"""Accuracy and speed of `compare`.

python benchmarks/summaries.py DATA OUT accuracy: untrained, on the test files and the model-labelled cases.
python benchmarks/summaries.py DATA OUT trained [METHOD]: the kind of error on FakeSumm, after training.
python benchmarks/summaries.py DATA OUT speed: against one call of the stock pipeline a summary, cut at 512 tokens.
"""

import sys
import time
from itertools import islice
from pathlib import Path

import cases
import numpy as np
from sklearn.metrics import balanced_accuracy_score, f1_score

import veracity
from veracity.formats.output import write_rows
from veracity.formats.tables import read_rows
from veracity.models.entailment import QUICK

TIMED = 60


def figure(measure, rows, field, found):
    """With a 95% interval over sources."""
    gold, guess = np.array([row[field] for row in rows]), np.array([getattr(each, field, "failed") for each in found])
    sources = np.unique([row["source"] for row in rows], return_inverse=True)[1]
    draws = np.random.default_rng(0).poisson(1, (500, sources.max() + 1))[:, sources]
    low, high = np.percentile([measure(gold, guess, sample_weight=weights) for weights in draws], [2.5, 97.5])
    return f"{100 * measure(gold, guess):.1f} ({100 * low:.0f}-{100 * high:.0f})"


def macro_f1(gold, guess, sample_weight=None):
    return f1_score(gold, guess, labels=np.unique(gold), average="macro", sample_weight=sample_weight, zero_division=0)


def report(name, rows, out, **settings):
    found = list(veracity.compare_many(rows, **settings))
    write_rows(out / f"{name}.jsonl", map(veracity.to_row, found))
    kinds = f", macro-F1 of kinds {figure(macro_f1, rows, 'error', found)}" if "error" in rows[0] else ""
    print(f"{name}: balanced accuracy {figure(balanced_accuracy_score, rows, 'label', found)}{kinds}", flush=True)


def speed(data):
    import torch
    from transformers import pipeline

    rows = list(islice(read_rows(data / "fakesumm" / "test.jsonl.gz"), TIMED + 4))
    stock = pipeline("text-classification", QUICK, dtype=torch.float32, top_k=None, truncation=True, max_length=512)
    rates = {}
    for name, run in {
        "baseline": lambda some: stock([{"text": row["source"], "text_pair": row["summary"]} for row in some]),
        "veracity": lambda some: list(veracity.compare_many(some)),
    }.items():
        run(rows[TIMED:])
        start = time.perf_counter()
        run(rows[:TIMED])
        rates[name] = TIMED / (time.perf_counter() - start)
        print(f"{name}: {rates[name]:.2f} summaries/s, {rates[name] / rates['baseline']:.2f}x")


def main(data, out, job, method="auto"):
    data, out = Path(data) / "summaries", Path(out)
    out.mkdir(parents=True, exist_ok=True)
    if job == "speed":
        speed(data)
    elif job == "trained":
        veracity.train(data / "fakesumm" / "train.jsonl.gz", out / method, method=method)
        report(f"fakesumm-{method}", list(read_rows(data / "fakesumm" / "test.jsonl.gz")), out, model=out / method)
    else:
        for name in ("summedits", "ragtruth", "fakesumm"):
            report(name, list(read_rows(data / name / "test.jsonl.gz")), out)
        report("scripts", cases.rows("scripts", "test"), out)


if __name__ == "__main__":
    main(*sys.argv[1:])

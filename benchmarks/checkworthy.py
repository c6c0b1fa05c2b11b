"""Fits and measures the choice of sentences worth checking, on CLEF CheckThat! 2024.

    python benchmarks/checkworthy.py DATA fit     prints WEIGHTS for verify/articles/worthiness.py
    python benchmarks/checkworthy.py DATA dev     or test: the shipped choice, beside two baselines

DATA holds posts/checkworthy/{train,dev,test}.jsonl.gz.
"""

import gzip
import json
import random
import sys
import time
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, precision_recall_fscore_support
from sklearn.pipeline import make_pipeline

from veracity.verify.articles import cues
from veracity.verify.articles.worthiness import leans, score, weigh

SAMPLE = 5000  # of the training sentences: plenty for eight constants


def read(data: Path, split: str) -> tuple[list[str], list[bool]]:
    with gzip.open(data / "posts" / "checkworthy" / f"{split}.jsonl.gz") as lines:
        rows = [json.loads(line) for line in lines]
    random.Random(0).shuffle(rows)
    return [row["text"] for row in rows], [row["label"] == "yes" for row in rows]


def fit(data: Path) -> None:
    texts, labels = (each[:SAMPLE] for each in read(data, "train"))
    lean = leans(texts)
    model = LogisticRegression().fit([[*cues.features(t), x] for t, x in zip(texts, lean, strict=True)], labels)

    def f1(weights: list[float]) -> float:
        chosen = [score(t, x, weights=weights) >= 0.5 for t, x in zip(texts, lean, strict=True)]
        return f1_score(labels, chosen)

    shifted = (np.round([*model.coef_[0], model.intercept_[0] + shift], 2).tolist() for shift in np.arange(0, 2, 0.2))
    print("WEIGHTS =", tuple(max(shifted, key=f1)))


def measure(data: Path, split: str) -> None:
    texts, labels = read(data, split)
    baseline = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2),
        LogisticRegression(C=4, class_weight="balanced", max_iter=1000),
    ).fit(*read(data, "train"))
    weigh(texts[:20])  # loads the encoder
    began = time.process_time()
    ours = [not worth.passed_over for worth in weigh(texts)]
    print(f"{len(texts)} sentences, {len(texts) / (time.process_time() - began):.0f} a CPU second")
    choices = {"select all": [True] * len(texts), "TF-IDF, trained": baseline.predict(texts), "veracity": ours}
    for name, chosen in choices.items():
        precision, recall, f1, _ = precision_recall_fscore_support(labels, chosen, average="binary")
        print(f"{name:16} precision {100 * precision:.1f}  recall {100 * recall:.1f}  F1 {100 * f1:.1f}")


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[2] not in ("fit", "dev", "test"):
        sys.exit(__doc__)
    fit(Path(sys.argv[1])) if sys.argv[2] == "fit" else measure(Path(sys.argv[1]), sys.argv[2])

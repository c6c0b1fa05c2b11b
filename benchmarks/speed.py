"""Claims a second, against the stock transformers pipeline on the same rows in the same run.

python benchmarks/speed.py DATA [ROWS]
"""

import sys
import time
from itertools import islice
from pathlib import Path

import torch
from transformers import pipeline

import veracity
from veracity.formats.tables import read_rows
from veracity.models.entailment import QUICK

WARM_UP = 16  # rows that load the models, and are not timed


def rate(run, rows):
    run(rows[:WARM_UP])
    start = time.perf_counter()
    run(rows[WARM_UP:])
    return (len(rows) - WARM_UP) / (time.perf_counter() - start)


def main(data, count):
    stock = pipeline("text-classification", QUICK, dtype=torch.float32, top_k=None, truncation=True, max_length=512)

    def baseline(rows):
        premises = (" ".join(f"{each['title']}: {each['text']}" for each in row["evidence"]) for row in rows)
        stock([{"text": premise, "text_pair": row["claim"]} for premise, row in zip(premises, rows, strict=True)])

    def ours(rows):
        assert all(isinstance(result, veracity.Check) for result in veracity.check_many(rows))

    for name in ("feverous", "hover"):
        rows = list(islice(read_rows(data / f"claims/{name}/test.jsonl.gz"), WARM_UP + count))
        theirs, own = rate(baseline, rows), rate(ours, rows)
        print(f"{name}: {own:.1f} claims/s, pipeline {theirs:.1f}, ratio {own / theirs:.1f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 128)

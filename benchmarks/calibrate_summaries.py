"""Fits compare's weights on dev data, and writes them to src/veracity/verify/summaries/calibration.json.

    python benchmarks/calibrate_summaries.py DATA

DATA holds summaries/NAME; see docs/benchmarks.md. The model-labelled cases add other scripts and short summaries.
"""

import json
import sys
from collections import Counter
from itertools import islice
from pathlib import Path

import cases
import numpy as np
import torch
from sklearn.metrics import f1_score

from veracity.formats.tables import read_rows
from veracity.records.summaries import Pair
from veracity.verify.summaries.comparer import read_pairs_once, read_widely, reread
from veracity.verify.summaries.weighing import (
    KINDS,
    any_flaw,
    flaw_chances,
    flaw_terms,
    kind_chances,
    kind_terms,
    worth_rereading,
)

OUT = Path(__file__).parents[1] / "src/veracity/verify/summaries/calibration.json"
SETS = {"ragtruth/dev": 414, "summedits/dev": 133, "fakesumm/train": 400}  # rows used
SHARES = {"ragtruth/dev": 300, "summedits/dev": 200, "fakesumm/train": 300, "scripts": 60, "instructions": 20}
RIDGE = 0.05
# A rule that finds an error is never a sign against one, and few rows show what some are worth.
EXPECTED = dict.fromkeys(
    ["other_figure", "new_figure", "other_name", "new_name", "other_speaker", "new_quotation", "reversal", "slant"], 2.0
)


def examples(data):
    rows = {name: list(islice(read_rows(data / "summaries" / f"{name}.jsonl.gz"), size)) for name, size in SETS.items()}
    rows |= {name: cases.rows(name, "dev") for name in ("scripts", "instructions")}
    for name, own in rows.items():
        sizes = Counter(row["label"] for row in own)
        for row in own:
            [readings] = read_pairs_once([Pair("", row["source"], row["summary"])])
            yield row | {"set": name, "readings": readings, "weight": SHARES[name] / 2 / sizes[row["label"]]}


def fit(terms, loss, known):
    """The weights of those terms that are not `known`. `loss` takes the weighted sum of each of `terms`."""
    names = sorted({name for own in terms for name in own} - known.keys())
    matrix = torch.tensor([[own.get(name, 0) for name in names] for own in terms], dtype=torch.float64)
    base = torch.tensor([sum(known.get(name, 0) * value for name, value in own.items()) for own in terms])
    expected = torch.tensor([EXPECTED.get(name.rpartition(": ")[2], 0.0) for name in names], dtype=torch.float64)
    weights = expected.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([weights], max_iter=500, line_search_fn="strong_wolfe")

    def step():
        optimiser.zero_grad()
        total = loss(base + matrix @ weights) + (RIDGE * (1 + expected) * (weights - expected) ** 2).sum()
        total.backward()
        return total

    optimiser.step(step)
    return known | {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}


def owners(rows):
    return torch.tensor([at for at, row in enumerate(rows) for _ in row["readings"]])


def fit_flaws(rows, known):
    """A summary is faithful if none of its statements is flawed."""
    whose, flawed = owners(rows), torch.tensor([row["label"] != "faithful" for row in rows])
    weight = torch.tensor([row["weight"] for row in rows])

    def loss(odds):
        sound = torch.zeros(len(rows), dtype=odds.dtype).index_add(0, whose, torch.nn.functional.logsigmoid(-odds))
        return -(weight * torch.where(flawed, torch.log(1e-9 - torch.expm1(sound)), sound)).sum()

    return fit([own for row in rows for own in flaw_terms(row["readings"])], loss, known)


def fit_kinds(rows, known):
    """A summary's kind of error is that of its statements, each as far as it is flawed."""
    every = [own for row in rows for own in kind_terms(row["readings"])]
    chances = [flaw_chances(row["readings"], known) for row in rows]
    shares = torch.tensor(np.concatenate([own / own.sum() for own in chances]))
    possible, whose = torch.tensor([[kind in own for kind in KINDS] for own in every]), owners(rows)
    gold = torch.tensor([KINDS.index(row["error"]) for row in rows])[whose]

    def loss(scores):
        right = scores.view(-1, len(KINDS)).where(possible, -1e9).softmax(1)[torch.arange(len(gold)), gold]
        return -(torch.zeros(len(rows), dtype=right.dtype).index_add(0, whose, shares * right) + 1e-3).log().sum()

    return fit([own.get(kind, {}) for own in every for kind in KINDS], loss, known)


def report(rows, weights):
    for name in SHARES:
        own = [row for row in rows if row["set"] == name]
        gold = [row["label"] != "faithful" for row in own]
        guess = [any_flaw(flaw_chances(row["readings"], weights)) > 0.5 for row in own]
        again = np.mean([sum(each.second is not None for each in row["readings"]) for row in own])
        right = [np.mean([a == b for a, b in zip(gold, guess, strict=True) if a == side]) for side in set(gold)]
        print(
            f"{name}: balanced accuracy {100 * np.mean(right):.1f} {np.round(right, 2)}, {again:.2f} statements reread"
        )


def main(data):
    rows = list(examples(data))
    weights = fit_flaws(rows, {})
    report(rows, weights)
    reread([each for row in rows for each in worth_rereading(row["readings"], weights)])
    weights = fit_flaws(rows, weights)
    report(rows, weights)
    read_widely([each for row in rows for each in row["readings"]])
    weights = fit_flaws(rows, weights)
    report(rows, weights)
    kinded = [row for row in rows if row.get("error") in KINDS]
    weights = fit_kinds(kinded, weights)
    guess = [
        KINDS[(flaw_chances(row["readings"], weights) @ kind_chances(row["readings"], weights)).argmax()]
        for row in kinded
    ]
    print(f"kinds: macro-F1 {100 * f1_score([row['error'] for row in kinded], guess, average='macro'):.1f}")
    OUT.write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Fits the judge's weights on dev data, and writes them to src/veracity/judge/calibration.json.

    python benchmarks/calibrate.py DATA

DATA holds claims/NAME/dev.jsonl.gz; see docs/benchmarks.md. everyday.jsonl adds the short, plain cases that those
sets lack. It was written for this purpose and is model-labelled.
"""

import datetime
import json
import sys
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn.metrics import f1_score

from veracity.evidence.sources import open_sources
from veracity.formats.claims import claim_from
from veracity.formats.tables import read_rows
from veracity.judge.calibration import decide, probabilities, shown, terms
from veracity.judge.case import open_cases
from veracity.judge.judge import read_cases
from veracity.models.entailment import CAREFUL, MULTILINGUAL
from veracity.records.claims import Verdict
from veracity.verify.research import candidates

HERE = Path(__file__).parent
SETS = {  # rows used, the weight of each, and whether its corpus is searched
    "hover": (600, 1, False),
    "hover, open book": (200, 1, True),
    "feverous": (600, 2, False),
    "scifact": (400, 1, True),
    "climate-fever": (754, 1.5, False),
    "everyday": (1000, 2, False),
}
FOLDS = 4
RIDGE = 0.05


def examples(data, name):
    """The signals and gold label of each claim whose evidence is on its topic."""
    count, _, open_book = SETS[name]
    folder = data / "claims" / name.partition(",")[0]
    rows = list(islice(read_rows(HERE / "everyday.jsonl" if name == "everyday" else folder / "dev.jsonl.gz"), count))
    texts, today = [row["claim"] for row in rows], datetime.date.today()
    if open_book:
        # All search results, so that the weights meet passages that are beside the point.
        evidence = candidates(open_sources([folder / "corpus.jsonl.gz"]), texts, today)
    else:
        evidence = [claim_from(row, 1).evidence for row in rows]
    cases = open_cases(list(zip(texts, evidence, strict=True)), today)
    found = read_cases(CAREFUL, [case for case in cases if case.readings and case.english])
    found |= read_cases(MULTILINGUAL, [case for case in cases if case.readings and not case.english])
    return [(name, found[case], row["label"]) for case, row in zip(cases, rows, strict=True) if case in found]


def right_verdicts(name, found, label):
    if label != "not_supported":
        return {label}
    # FEVEROUS's negative claims were written to be refuted; HoVer's may be refuted or unverifiable.
    if name == "feverous" and shown(found)[Verdict.REFUTED]:
        return {Verdict.REFUTED}
    return set(Verdict) - {Verdict.SUPPORTED}


def fit(rows):
    table = [terms(found) for _, found, _ in rows]
    keys = list({(verdict, name): None for row in table for verdict, own in row.items() for name in own})
    x = np.array(
        [[[row.get(v, {}).get(name, 0) * (v == owner) for owner, name in keys] for v in Verdict] for row in table]
    )
    impossible = np.array([[0 if verdict in row else -50 for verdict in Verdict] for row in table])
    wrong = np.array([[0 if verdict in right_verdicts(*row) else -50 for verdict in Verdict] for row in rows])
    weight = np.array([SETS[name][1] for name, _, _ in rows])

    def loss(w):
        scores = x @ w + impossible
        of_all, of_right = (logsumexp(each, 1, keepdims=True) for each in (scores, scores + wrong))
        slope = np.exp(scores - of_all) - np.exp(scores + wrong - of_right)
        value = weight @ (of_all - of_right)[:, 0] + RIDGE * w @ w
        return value, np.einsum("r,rv,rvk->k", weight, slope, x) + 2 * RIDGE * w

    weights = {}
    for (verdict, name), value in zip(keys, minimize(loss, np.zeros(len(keys)), jac=True).x, strict=True):
        weights.setdefault(verdict, {})[name] = round(value, 3)
    return weights


def report(rows):
    """Macro-F1 on held-out folds."""
    outcomes = {name: [] for name in SETS}
    for fold in range(FOLDS):
        weights = fit([row for at, row in enumerate(rows) if at % FOLDS != fold])
        for name, found, label in rows[fold::FOLDS]:
            outcomes[name].append((label, str(decide(found, probabilities(found, weights)))))
    for name, pairs in outcomes.items():
        gold, guess = zip(*pairs, strict=True)
        if "not_supported" in gold:
            guess = [each if each == "supported" else "not_supported" for each in guess]
        print(
            f"{name}: {100 * f1_score(gold, guess, average='macro', labels=sorted(set(gold))):.1f} of {len(gold)} rows"
        )


def main(data):
    rows = [row for name in SETS for row in examples(data, name)]
    report(rows)
    (HERE.parent / "src/veracity/judge/calibration.json").write_text(json.dumps(fit(rows), indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

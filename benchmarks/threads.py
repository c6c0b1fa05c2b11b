"""Trains and scores on PHEME and Twitter15. A run is TEST:METHOD, then any of :within=15m :ignore=replies+structure ...

python benchmarks/threads.py DATA RUN...    TEST is one of: unseen, dev, random, sydney, twitter15, twitter15-dev
"""

import sys
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from sklearn.metrics import accuracy_score, f1_score

from veracity.detect.settings import Settings
from veracity.detect.signals.meaning import Meaning
from veracity.detect.threads.window import Window
from veracity.detect.training import learn
from veracity.formats.posts import read_labelled
from veracity.measure.copies import near_copies
from veracity.measure.scores import calibration_error

EVENTS = ("charliehebdo", "ferguson", "germanwings-crash", "ottawashooting", "sydneysiege")
DEV = ("ferguson", "germanwings-crash")  # every choice was made with these held out
MEANS = defaultdict(dict)


def remember_encodings():
    """The encoders are frozen and every fold reads the same texts, so each is read once."""
    encode = Meaning._encode

    def remembered(self, texts):
        means = MEANS[self.name]
        new = [text for text in texts if text not in means]
        for part, found in encode(self, new):
            means.update(zip(new[part], found.means, strict=True))
        yield slice(0, len(texts)), SimpleNamespace(means=np.stack([means[text] for text in texts]))

    Meaning._encode = remembered


@cache
def read(data, names, features):
    return read_labelled([data / f"threads/{name}.jsonl.gz" for name in names], features=features)


def splits(data, test, features):
    """The threads, and which of them each split tests."""
    if test.startswith("twitter15"):
        parts = ("train", "dev", "test")[: 3 - test.endswith("dev")]
        threads = read(data, tuple(f"twitter15/{part}" for part in parts), features)
        return threads, [np.array(threads.files) == threads.files[-1]]
    threads = read(data, tuple(f"pheme/{event}" for event in EVENTS[-1 if test == "sydney" else 0 :]), features)
    if test in ("unseen", "dev"):
        return threads, [np.array(threads.events) == event for event in (DEV if test == "dev" else EVENTS)]
    folds = "01234" if test == "sydney" else "0"
    return replace(threads, events=None), [np.array(threads.columns["fold"]) == fold for fold in folds]


def report(title, gold, guess, confidence):
    error = calibration_error(confidence, gold == guess, np.ones((1, len(gold)))).item()
    accuracy, macro_f1 = 100 * accuracy_score(gold, guess), 100 * f1_score(gold, guess, average="macro")
    print(
        f"{title}: {len(gold)} threads, accuracy {accuracy:.1f}, macro-F1 {macro_f1:.1f}, ECE {error:.3f}", flush=True
    )


def measure(data, run):
    test, method, *options = run.split(":")
    options = dict(option.split("=") for option in options)
    ignore, features = (tuple(filter(None, options.get(name, "").split("+"))) for name in ("ignore", "feature"))
    settings = Settings(method, features=features, window=Window.of(options.get("within")), ignore=ignore)
    threads, tests = splits(data, test, features)
    gold = np.array(threads.labels)
    windows = [settings.window, *[Window.of("15m")] * (test in ("unseen", "dev") and not settings.window)]
    guesses, confidences = np.empty((len(windows), len(gold)), gold.dtype), np.zeros((len(windows), len(gold)))
    for tested in tests:
        # The card's extra estimates would only take time, and the test events are not among them.
        train = threads.take(np.flatnonzero(~tested).tolist())
        model = learn(train if method in ("auto", "fast") else replace(train, events=None), settings)
        for at, window in enumerate(windows):
            found = model.aimed(window=window).probabilities(threads.take(np.flatnonzero(tested).tolist()).posts)
            chosen = model.decide(found)
            guesses[at, tested] = np.array(model.labels)[chosen]
            confidences[at, tested] = found[np.arange(len(found)), chosen]
        print(f"  {model.card.seconds:.0f} s, {model.card.details}", file=sys.stderr)

    tested = np.any(tests, 0)
    parts = {"": tested}
    if test == "unseen":
        parts[", the three events not tuned on"] = ~np.isin(threads.events, DEV)
    if test in ("unseen", "dev"):
        parts |= {f", {event}": np.array(threads.events) == event for event in (DEV if test == "dev" else EVENTS)}
    if test == "twitter15":
        families = near_copies(post.text for post in threads.posts)
        parts[", no near-copy in training"] = tested & ~np.isin(families, families[~tested])
    for title, rows in parts.items():
        report(run + title, gold[rows], guesses[0, rows], confidences[0, rows])
    if len(windows) > 1:
        report(f"{run}, scanned within 15m", gold[tested], guesses[1, tested], confidences[1, tested])


if __name__ == "__main__":
    remember_encodings()
    for run in sys.argv[2:]:
        measure(Path(sys.argv[1]), run)

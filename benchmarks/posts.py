"""Trains with default settings, scans the whole test file and scores it.

python benchmarks/posts.py DATA OUT METHOD[=ENCODER][,...] [SET,...]
"""

import sys
import time
from pathlib import Path

import veracity
from veracity.formats.output import write_rows

SETS = "fakenewsnet,ltcr,politifact,reddit4,mide22"


def measure(data, out, name, choice):
    method, _, encoder = choice.partition("=")
    stem = out / "-".join(filter(None, (name, method, encoder.rpartition("/")[2])))
    train, test = (data / f"posts/{name}/{split}.jsonl.gz" for split in ("train", "test"))
    start = time.perf_counter()
    card = veracity.train(train, stem, method=method, encoder=encoder or None).card
    seconds = time.perf_counter() - start
    found = list(veracity.scan(test, stem, reasons=False))
    write_rows(stem.with_name(f"{stem.name}.jsonl"), map(veracity.to_row, found))
    scores = veracity.evaluate(found, test)
    held_out = ", ".join(f"{what} {100 * each.macro_f1.value:.1f}" for what, each in card.held_out.items())
    print(
        f"{name} {choice}: accuracy {100 * scores.accuracy.value:.1f}, macro-F1 {100 * scores.macro_f1.value:.1f} "
        f"[{100 * scores.macro_f1.low:.1f}, {100 * scores.macro_f1.high:.1f}], "
        f"calibration error {scores.calibration_error.value:.3f}; on the card: {held_out}; "
        f"trained in {seconds:.0f} s; {card.details}",
        flush=True,
    )


if __name__ == "__main__":
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    for choice in sys.argv[3].split(","):
        for name in (sys.argv[4] if len(sys.argv) > 4 else SETS).split(","):
            measure(Path(sys.argv[1]), Path(sys.argv[2]), name, choice)

"""Threads a second on the Sydney siege, read from its file, with a model of PHEME's other events.

python benchmarks/threads_speed.py DATA MODEL. The folder MODEL is trained first, unless it exists.
"""

import sys
import time
from itertools import islice
from pathlib import Path

import veracity


def main(data, folder):
    tested = data / "threads/pheme/sydneysiege.jsonl.gz"
    others = sorted(set(tested.parent.glob("*.jsonl.gz")) - {tested})
    model = veracity.load_model(folder) if folder.exists() else veracity.train(others, folder)
    list(islice(veracity.scan(others[0], model), 1))  # loads the encoders
    start = time.perf_counter()
    count = sum(1 for _ in veracity.scan(tested, model))
    print(f"{count / (time.perf_counter() - start):.0f} threads/s, with reasons; {model.card.details}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

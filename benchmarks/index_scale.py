"""Time, memory and disk of a words-only index of synthetic passages, and the time of a search.

    python benchmarks/index_scale.py --passages 1000000

Words follow Zipf's law, with the stop words as the commonest. A passage has 100 words on average, and one in five has
a character outside ASCII, which takes the slower path. A query is 15 consecutive words of a passage.
"""

import argparse
import json
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from veracity.evidence.index import Index
from veracity.evidence.indexing import build_index
from veracity.text.words import STOP_WORDS

VOCABULARY = 500_000
QUERIES = 200
BLOCK = 5_000


def write_corpus(path: Path, passages: int, seed: int) -> dict[str, str]:
    """Gives the queries, by the id of the passage that each came from."""
    random = np.random.default_rng(seed)
    letters = random.integers(ord("a"), ord("z") + 1, (VOCABULARY, 10), np.uint8)
    invented = [
        row[:length].tobytes().decode() for row, length in zip(letters, random.integers(4, 11, VOCABULARY), strict=True)
    ]
    vocabulary = np.array([*sorted(STOP_WORDS), *invented], object)
    cumulative = np.cumsum(1 / np.arange(1, len(vocabulary) + 1))
    queried = set(random.choice(passages, min(QUERIES, passages), replace=False).tolist())
    queries = {}
    with path.open("w") as file:
        for first in range(0, passages, BLOCK):
            lengths = random.integers(40, 161, min(BLOCK, passages - first))
            drawn = vocabulary[np.searchsorted(cumulative, random.uniform(0, cumulative[-1], lengths.sum()))]
            for number, words in enumerate(np.split(drawn, lengths.cumsum()[:-1]), first):
                text = " ".join(" ".join(words[at : at + 20]).capitalize() + "." for at in range(0, len(words), 20))
                row = {"id": str(number), "title": " ".join(words[:3]), "text": text + " Café." * (number % 5 == 0)}
                print(json.dumps(row), file=file)
                if number in queried:
                    queries[str(number)] = " ".join(words[20:35])
    return queries


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--passages", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus, out = Path(folder, "corpus.jsonl"), Path(folder, "index")
        queries = write_corpus(corpus, options.passages, options.seed)
        started, cpu_started = time.perf_counter(), time.process_time()
        report = build_index([corpus], out, words_only=True)
        built, cpu_built = time.perf_counter(), time.process_time()
        index = Index(out)
        opened = time.perf_counter()
        times, hits = [], 0
        for document, query in queries.items():
            before = time.perf_counter()
            (found,) = index.search([query], 10)
            times.append(1000 * (time.perf_counter() - before))
            hits += any(passage.document == document for passage in found)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        figures = {
            "passages": report.passages,
            "index_seconds": built - started,
            "index_cpu_seconds": cpu_built - cpu_started,
            "open_seconds": opened - built,
            "peak_memory_mb": peak / 1e6,
            "corpus_mb": corpus.stat().st_size / 1e6,
            "index_mb": sum(file.stat().st_size for file in out.rglob("*")) / 1e6,
            "search_median_ms": np.median(times),
            "search_p95_ms": np.percentile(times, 95),
            "recall_at_10": hits / len(queries),
        }
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}, indent=2))


if __name__ == "__main__":
    main()

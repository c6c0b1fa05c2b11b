"""Posts a second on FakeNewsNet's test file, against two scikit-learn baselines in the same run.

python benchmarks/posts_speed.py DATA OUT, after posts.py has saved `auto` and `fast` in OUT.
Needs the sentence-transformers package.
"""

import sys
import time
from pathlib import Path

from sentence_transformers import SentenceTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

import veracity
from veracity.formats.posts import read_labelled
from veracity.models.encoder import MULTILINGUAL_ENCODER


def rate(run, texts, repeats):
    """The median, after a run on other posts that loads the models."""
    run(texts["train"][:500])
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        run(texts["test"])
        seconds.append(time.perf_counter() - start)
    return len(texts["test"]) / sorted(seconds)[repeats // 2]


def compare(model, name, baseline, texts, repeats):
    theirs = rate(baseline, texts, repeats)
    print(f"{name}: {theirs:,.0f} posts/s")
    for way, run in {
        "labels": lambda posts: model.decide(model.probabilities(posts)),
        "scan, no reasons": lambda posts: list(veracity.scan(posts, model, reasons=False)),
        "scan": lambda posts: list(veracity.scan(posts, model)),
    }.items():
        own = rate(run, texts, repeats)
        print(f"{model.name}, {way}: {own:,.0f} posts/s, ratio {own / theirs:.1f}", flush=True)


def main(data, out):
    sets = {split: read_labelled(data / f"posts/fakenewsnet/{split}.jsonl.gz") for split in ("train", "test")}
    texts = {split: [post.text for post in labelled.posts] for split, labelled in sets.items()}
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 4), sublinear_tf=True, min_df=2)
    regression = LogisticRegression(C=10, class_weight="balanced", max_iter=300)
    tfidf = make_pipeline(make_union(words, characters), regression).fit(texts["train"], sets["train"].labels)
    compare(veracity.load_model(out / "fakenewsnet-fast"), "TF-IDF", tfidf.predict, texts, 7)
    embed = SentenceTransformer(MULTILINGUAL_ENCODER).encode  # a linear head on top would add nothing to the time
    compare(veracity.load_model(out / "fakenewsnet-auto"), "embeddings", embed, texts, 1)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

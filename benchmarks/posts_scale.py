"""Time and peak memory of `veracity train` and `scan` on 100,000 and on 1,000,000 posts.

python benchmarks/posts_scale.py DATA OUT [METHOD]. A post is halves of two FakeNewsNet titles that share a label.
"""

import csv
import os
import random
import subprocess
import sys
import time
from pathlib import Path

from veracity.formats.posts import read_labelled


def write_posts(data, path, count):
    labelled, draw = read_labelled(data / "posts/fakenewsnet/train.jsonl.gz"), random.Random(count)
    titles = {label: [] for label in labelled.labels}
    for post, label in zip(labelled.posts, labelled.labels, strict=True):
        titles[label].append(post.text.split())
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["id", "text", "label"])
        for label in draw.choices(labelled.labels, k=count):
            one, other = draw.sample(titles[label], 2)
            writer.writerow([draw.randrange(10**18, 10**19), " ".join(one[:6] + other[-6:]), label])


def timed(title, *arguments):
    start = time.perf_counter()
    command = [sys.executable, "-m", "veracity", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    print(f"{title}: {time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 1024:,.0f} MB", flush=True)


def main(data, out, method):
    for count in (100_000, 1_000_000):
        posts = out / f"{count}.csv"
        write_posts(data, posts, count)
        timed(f"train {count:,}", "train", posts, "--method", method, "--out", out / f"{method}-{count}")
        for ending in ("jsonl", "csv"):
            scan = ["scan", posts, "--model", out / f"{method}-100000", "--out", out / f"found.{ending}"]
            timed(f"scan {count:,} to {ending}", *scan)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3] if len(sys.argv) > 3 else "fast")

"""SmolLM2 as a detector on reddit4's test file, with five examples a label.

python benchmarks/prompts.py DATA speed: posts a second, against one generate() call a post, with an empty cache.
python benchmarks/prompts.py DATA orders: accuracy and stability over the 24 orders of the labels.
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import veracity
from veracity.detect.prompting.api import prompted_model
from veracity.formats.posts import read_labelled

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
DEFAULT = veracity.Prompting(NAME, shots=5, wording=1)
BASELINE_POSTS = 30


def baseline_rate(train, texts):
    tokenizer = AutoTokenizer.from_pretrained(NAME)
    model = AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32)
    labels = sorted(set(train.labels))
    own = {
        label: [p.text for p, its in zip(train.posts, train.labels, strict=True) if its == label] for label in labels
    }
    shots = "".join(f"Post: {own[label][at]}\nLabel: {label}\n\n" for at in range(5) for label in labels)
    head = f"Label each post as one of: {', '.join(labels)}.\n\n{shots}"
    seconds = []
    for text in texts[: BASELINE_POSTS + 1]:
        start = time.perf_counter()
        model.generate(
            **tokenizer(f"{head}Post: {text}\nLabel:", return_tensors="pt"), max_new_tokens=3, do_sample=False
        )
        seconds.append(time.perf_counter() - start)
    return BASELINE_POSTS / sum(seconds[1:])


def speed(train, test):
    """Only the weights are loaded beforehand: reading the examples and measuring the prior are timed."""
    texts = [post.text for post in test.posts]
    theirs = baseline_rate(train, texts)
    print(f"baseline: {theirs:.2f} posts/s")
    list(veracity.scan([str(time.time())], llm=veracity.Prompting(NAME, raw=True), labels="news"))
    for way, prompting in {"default": DEFAULT, "one order": replace(DEFAULT, raw=True, wording=2)}.items():
        with tempfile.TemporaryDirectory() as cache:
            os.environ["VERACITY_CACHE"] = cache
            start = time.perf_counter()
            model = prompted_model(prompting, None, train)
            list(veracity.scan(texts, model))
            own = len(texts) / (time.perf_counter() - start)
            again = prompted_model(prompting, None, train)
            list(veracity.scan(texts, again))
        print(
            f"{way}: {own:.1f} posts/s, {own / theirs:.1f}x, {model.detector.calls / len(texts):.1f} calls a post, "
            f"{again.detector.calls} calls when repeated"
        )


def orders(folder, train, test):
    audit = veracity.audit_order(folder / "test.jsonl.gz", DEFAULT, examples=folder / "train.jsonl.gz", sample=None)
    print(*audit.conclusion, audit.raw, audit.debiased, audit.scores, sep="\n")
    labels = sorted(set(train.labels))
    one, other = (
        [found.label for found in prompted_model(DEFAULT, listed, train).findings(test.posts)]
        for listed in (labels, labels[::-1])
    )
    print("labels changed by reversing the list:", sum(a != b for a, b in zip(one, other, strict=True)))


if __name__ == "__main__":
    folder = Path(sys.argv[1]) / "posts" / "reddit4"
    data = [read_labelled(folder / f"{split}.jsonl.gz") for split in ("train", "test")]
    speed(*data) if sys.argv[2] == "speed" else orders(folder, *data)

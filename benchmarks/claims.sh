#!/usr/bin/env bash
# Checks and scores the four test sets with default settings. Usage: benchmarks/claims.sh DATA OUT
set -euo pipefail
data=$1/claims out=$2
mkdir -p "$out"

check() { # name, set, then options
    veracity check --input "$data/$2/test.jsonl.gz" --out "$out/$1.jsonl" "${@:3}"
}
score() {
    veracity eval "$out/$1.jsonl" --gold "$data/$2/test.jsonl.gz" "${@:3}"
}

check feverous feverous && score feverous feverous
check climate-fever climate-fever && score climate-fever climate-fever
check scifact scifact --evidence "$data/scifact/corpus.jsonl.gz" && score scifact scifact
check hover hover
check hover-direct hover --direct
score hover hover --by hops --against "$out/hover-direct.jsonl"

# A row's own evidence would be used, so the open-book run gets the claims without it.
python -c 'import gzip, json, sys
for row in map(json.loads, gzip.open(sys.argv[1])):
    print(json.dumps({"id": row["id"], "claim": row["claim"]}))' "$data/hover/test.jsonl.gz" >"$out/hover-claims.jsonl"
veracity check --input "$out/hover-claims.jsonl" --evidence "$data/hover/corpus.jsonl.gz" --out "$out/hover-open.jsonl"
score hover-open hover --by hops --against "$out/hover.jsonl"

# The small language models, on the first 60 HoVer claims.
python -c 'import gzip, itertools, sys
sys.stdout.buffer.writelines(itertools.islice(gzip.open(sys.argv[1]), 60))' "$data/hover/test.jsonl.gz" >"$out/sample.jsonl"
sample() {
    veracity check --input "$out/sample.jsonl" --out "$out/$1.jsonl" "${@:2}"
    veracity eval "$out/$1.jsonl" --gold "$out/sample.jsonl"
}
sample planner
sample flan-t5 --solver flan-t5
sample closed-book --closed-book
sample one-program --llm HuggingFaceTB/SmolLM2-135M-Instruct
sample five-programs --llm HuggingFaceTB/SmolLM2-135M-Instruct --programs 5

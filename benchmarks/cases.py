"""The model-written cases in cases/, as plain rows with one summary each.

python benchmarks/cases.py scripts|instructions dev|test > FILE.jsonl
"""

import json
import sys
from pathlib import Path


def rows(name, split):
    found = []
    for line in (Path(__file__).parent / "cases" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        summaries = case.pop("summaries")
        if case["split"] == split:
            found += [case | summary | {"id": f"{case['id']}-{at}"} for at, summary in enumerate(summaries, 1)]
    return found


if __name__ == "__main__":
    for row in rows(*sys.argv[1:]):
        print(json.dumps(row))

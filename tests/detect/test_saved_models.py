"""Models as earlier versions saved them. A new format adds a folder here, and none is ever saved again."""

import json
from pathlib import Path

import pytest

import veracity
from veracity.detect.folder import FORMAT

SAVED = Path(__file__).parent / "saved"


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_model_of_each_format_gives_the_results_that_it_gave(number):
    rows = json.loads((SAVED / f"format-{number}.json").read_bytes())
    found = list(veracity.scan(rows, SAVED / f"format-{number}"))
    assert [finding.risk for finding in found] == pytest.approx([row["risk"] for row in rows], abs=1e-4)
    assert all(finding.reasons for finding in found)

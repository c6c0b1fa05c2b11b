import datetime
import json

import numpy as np
import pytest

from veracity.formats.json_lines import json_line, print_json
from veracity.records.claims import Verdict
from veracity.records.posts import Reason
from veracity.records.rows import to_row


@pytest.mark.parametrize("text", ["桥\n", "桥\udcff"])
def test_a_line_holds_what_to_row_gives(text):
    record = {
        "reasons": (Reason("word", text, np.str_("fake"), np.float32(0.5)),),
        "probabilities": {Verdict.REFUTED: np.float64(0.25)},
        "date": datetime.date(2024, 3, 25),
    }
    line = json_line(record).decode()
    assert json.loads(line) == to_row(record)
    assert "桥" in line
    assert line.index("\n") == len(line) - 1


def test_printed_json_cannot_steer_a_terminal(capsys):
    row = {"text": "é\x1b\x7f\x85\x9b\u2028\u202e\u2066"}
    print_json(row)
    printed = capsys.readouterr().out
    assert printed[:-1].isprintable()
    assert json.loads(printed) == row

import re
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from veracity.cli.detector_view import finding_printer, queue_html
from veracity.cli.tree_view import branches
from veracity.detect.threads.sketch import sketch
from veracity.records.posts import Finding, Post, Reason, Reply
from veracity.records.rows import to_row

HOSTILE = "Not true, a hoax. </title><script>[red]\x1b[2J"


def finding():
    reasons = [Reason("spread", "1 of 3 replies deny it", "rumour", 0.4), Reason("reply", HOSTILE, "deny", 0.5, "a")]
    return Finding("p", "Bridge shut", "rumour", 0.9, 0.9, True, False, "Why.", None, {}, reasons, "m", replies=3)


def test_a_page_draws_the_tree_and_keeps_replies_as_text():
    replies = (Reply("a", -1, HOSTILE, 300), Reply("b", 0), Reply("c", 0))
    page = "".join(queue_html([to_row(finding()) | {"tree": sketch(Post("p", "Bridge shut", replies=replies))}]))
    denial, crowd = re.findall(r"<g .*?<title>(.*?)</title>", page)
    assert denial.startswith("Denies, after 5 min: Not true, a hoax. &lt;/title&gt;&lt;script&gt;")
    assert crowd == "2 more: 2 shares or deleted replies"
    assert all(part in page for part in ["3 replies<", "1 denial<", "2 are folded", "+0.40 toward"])
    assert not re.search("<script|\x1b", page)


def test_a_row_without_a_tree_still_shows_its_reasons():
    page = "".join(queue_html([to_row(finding())]))
    assert "Not true" in page
    assert 'class="tree"' not in page


def test_the_terminal_shows_replies_and_spread(capsys):
    finding_printer()(finding())
    shown = capsys.readouterr().out
    assert all(part in shown for part in ["90% risk, 3 replies", "deny it  +0.40 toward rumour", "Denies: Not true"])
    assert "[red]\ufffd[2J" in shown


@given(st.lists(st.tuples(st.integers(0, 9), st.sampled_from([0, 0, 2, 50_000])), max_size=30))
def test_marks_stay_inside_their_drawing_and_apart(drawn):
    nodes = [
        {"parent": max(-1, at - 1 - back)} | ({"fold": "chain", "stances": {"share": count}} if count else {})
        for at, (back, count) in enumerate(drawn)
    ]
    found = branches({"nodes": nodes})
    assert sum(len(branch.marks) for branch in found) == len(nodes)
    for branch in found:
        assert all(of.width // 2 <= of.x <= branch.width - of.width // 2 for of in branch.marks)
        for one, other in combinations(branch.marks, 2):
            assert one.y != other.y or abs(one.x - other.x) >= (one.width + other.width) // 2 - 1

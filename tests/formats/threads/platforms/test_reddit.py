import json

import pytest

from veracity.formats.files import zstd
from veracity.formats.threads.platforms import export_of, read_export
from veracity.records.errors import InputError

POST = {"id": "a1", "title": "Dam &amp; weir", "selftext": "It broke.", "subreddit": "x", "created_utc": "100"}


def comment(name, parent, body="No", **more):
    return {"id": name, "parent_id": parent, "link_id": "t3_a1", "body": body, "created_utc": 160.0, **more}


def listing(kind, *things):
    return {"kind": "Listing", "data": {"children": [{"kind": kind, "data": thing} for thing in things]}}


def test_a_thread_is_read_through_its_listings():
    gone = comment("c", "t1_a1", "[removed]", author="[deleted]", replies=listing("more", {"children": ["d"]}))
    thread = [
        listing("t3", POST),
        listing("t1", comment("a1", "t3_a1", "&gt; It", author="u", replies=listing("t1", gone))),
    ]
    for records in (thread, [thread]):
        assert [(m.id, m.parent, m.root, m.text, m.time, bool(m.author)) for m in export_of(records).messages] == [
            ("a1", None, "a1", "Dam & weir\nIt broke.", 100, False),
            ("t1_a1", "a1", "a1", "> It", 160, True),
            ("t1_c", "t1_a1", "a1", "", 160, False),
        ]


@pytest.mark.parametrize(("given", "parent"), [(None, "a1"), ("a1", "a1"), (361, "a1"), ("b", "t1_b"), (11, "t1_b")])
def test_a_parent_without_its_prefix(given, parent):
    assert next(export_of([{"data": [comment("c", given)]}]).messages).parent == parent


def test_a_removed_submission_keeps_its_title():
    assert next(export_of([{**POST, "selftext": "[deleted]"}]).messages).text == "Dam & weir"


def test_a_dump_with_a_wide_window_and_no_inner_ending(tmp_path):
    path, options = tmp_path / "RC_2020-01.zst", {zstd.CompressionParameter.window_log: 28}
    with zstd.open(path, "wt", options=options) as dump:
        dump.writelines(json.dumps(comment(str(number), "t3_a1")) + "\n" for number in range(3000))
    with pytest.raises(zstd.ZstdError):
        zstd.decompress(path.read_bytes())
    assert [m.parent for m in read_export(path).messages] == ["a1"] * 3000
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="cannot be read"):
        list(read_export(path).messages)

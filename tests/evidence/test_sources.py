import pytest

from veracity.evidence.indexing import build_index
from veracity.evidence.sources import open_sources
from veracity.records.errors import InputError, SourceError

pytest_plugins = ["tests.wikipedia_server"]


def folder_of(path, **texts):
    path.mkdir()
    for name, text in texts.items():
        (path / f"{name}.txt").write_text(text)
    return path


def test_a_folder_is_indexed_on_the_spot_and_refreshed(tmp_path, caplog):
    folder = folder_of(tmp_path / "notes", bridge="The bridge opened in 1931.")
    (folder / "broken.pdf").write_bytes(b"not a PDF")
    (folder / "slides.pptx").write_bytes(b"")
    version = open_sources([folder]).version
    caplog.clear()
    assert open_sources([str(folder)]).version == version
    assert "broken.pdf" in caplog.text
    assert "slides.pptx" in caplog.text
    (folder / "bridge.txt").write_text("The bridge opened in 1932.")
    source = open_sources([folder])
    assert source.version != version
    assert [passage.text for passage in source.search(["bridge"], 5)[0]] == ["The bridge opened in 1932."]


def test_what_cannot_be_evidence_is_refused(tmp_path):
    empty = folder_of(tmp_path / "empty", blank=" ")
    for wheres in ([], [""], [tmp_path / "absent"], [empty], [empty / "blank.txt"]):
        with pytest.raises(InputError):
            open_sources(wheres)


def test_sources_take_turns_and_one_that_fails_is_reported(tmp_path, wikipedia):
    notes = folder_of(tmp_path / "notes", a="Otters swim.", b="Otters eat fish.", c="Young otters play in mud.")
    build_index([notes], tmp_path / "index", words_only=True)
    wikipedia.pages["Otter"] = "Otters are mammals."
    source = open_sources([tmp_path / "index", "Wikipedia"])
    assert [passage.site for passage in source.search(["otters"], 3)[0]] == [None, "en.wikipedia.org", None]
    wikipedia.scripted = [(403, {}, "")]
    with pytest.raises(SourceError):
        source.search(["otters eat"], 3)


def test_wikipedia_finds_the_passage_that_refutes_a_whole_sentence(wikipedia):
    filler = "\n\n".join(f"Ferry number {number} crossed the river each morning. " * 20 for number in range(6))
    wikipedia.pages = {"Tarn Bridge": f"{filler}\n\nIt was opened to traffic in 1931.", "Soup": "Soup is food."}
    found = open_sources(["wikipedia"]).search(["The Tarn Bridge was opened to traffic in 1987 by a king."], 2)[0]
    assert "1931" in found[0].text
    assert wikipedia.pages["Tarn Bridge"][found[0].start :].startswith(found[0].text)
    assert found[0].url == "https://en.wikipedia.org/wiki/Tarn_Bridge"
    assert found[0].retrieved_at.tzinfo


def test_wikipedia_reads_a_page_for_each_name(wikipedia):
    wikipedia.pages = {f"List {number}": "Ada Quill was born before Bram Oake." for number in range(4)}
    wikipedia.pages |= {"Ada Quill": "Ada Quill (1901) wrote.", "Bram Oake": "Bram Oake (1899) painted."}
    found = open_sources(["wikipedia"]).search(["Ada Quill was born before Bram Oake."], 4)[0]
    assert {"Ada Quill", "Bram Oake"} <= {passage.title for passage in found}


def test_wikipedia_in_chinese(wikipedia):
    wikipedia.pages = {"长江": "长江是亚洲最长的河流。", "米饭": "米饭是主食。"}
    found = open_sources(["wikipedia:zh"]).search(["长江是欧洲最短的河流"], 3)[0]
    assert [(passage.title, passage.site) for passage in found] == [("长江", "zh.wikipedia.org")]


def test_text_never_reaches_wikipedia_as_syntax_or_over_its_limit(wikipedia):
    queries = ['intitle:"Tarn" -bridge NOT otter* insource:/x/ !eel~', " ".join(f"Word{n}" for n in range(200)), "the"]
    assert open_sources(["wikipedia"]).search(queries, 3) == [[], [], []]
    sent = [request["srsearch"].replace(" OR ", " ") for request in wikipedia.requests]
    assert sent
    assert all(word.isalnum() and word.islower() for query in sent for word in query.split())

import json
import multiprocessing
import os
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from veracity.evidence import indexing, store
from veracity.evidence.index import Index
from veracity.evidence.indexing import build_index
from veracity.records.errors import InputError


@pytest.fixture
def notes(tmp_path):
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "otter.txt").write_text("Otters swim.")
    (folder / "heron.txt").write_text("Herons wade.")
    return folder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "index"


def found(index, query="otter heron eel"):
    return sorted(passage.text for passage in Index(index).search([query], 10)[0])


def counts(report):
    return report.added, report.updated, report.removed, report.unchanged


def test_indexing_again_reads_only_what_changed(notes, out, monkeypatch):
    (notes / "vole.txt").write_text("Voles dig.")
    assert counts(build_index([notes], out, words_only=True)) == (3, 0, 0, 0)
    (notes / "otter.txt").write_text("Otters dive.")
    (notes / "eel.txt").write_text("Eels migrate.")
    (notes / "heron.txt").unlink()
    read, real = [], indexing.read_documents
    monkeypatch.setattr(indexing, "read_documents", lambda *given: read.append(given[1]) or real(*given))
    assert counts(build_index([notes], out, words_only=True)) == (1, 1, 1, 1)
    before = sorted(out.iterdir())
    assert counts(build_index([notes], out, words_only=True)) == (0, 0, 0, 3)
    assert sorted(out.iterdir()) == before
    assert read == ["eel.txt", "otter.txt"]
    assert found(out) == ["Eels migrate.", "Otters dive."]


def test_only_new_wording_is_embedded(tmp_path, out):
    table = tmp_path / "table.csv"
    table.write_text("text\nThe physician cured the child.\nStocks fell sharply.\n")
    build_index([table], out, words_only=True)
    assert build_index([table], out).embedded == 2
    table.write_text("text\nRain is due.\nThe physician cured the child.\nStocks fell sharply.\n")
    assert build_index([table], out).embedded == 1
    best = Index(out).search(["doctor", "wet weather", "market crash"], 1)
    assert [passages[0].document for passages in best] == ["table.csv:2", "table.csv:1", "table.csv:3"]
    assert build_index([table], out, words_only=True).encoder is None


def test_other_columns_make_a_table_be_read_again(tmp_path, out):
    table = tmp_path / "table.csv"
    table.write_text("text,note\nOtters swim.,Eels migrate.\n")
    build_index([table], out, words_only=True)
    build_index([table], out, words_only=True, columns={"text": "note"})
    assert found(out) == ["Eels migrate."]


def test_repeated_ids_lose_nothing(tmp_path, out):
    tables = [tmp_path / "a.csv", tmp_path / "b.csv"]
    tables[0].write_text("id,text\n1,Otters swim.\n1,Herons wade.\n")
    tables[1].write_text("id,text\n1,Eels migrate.\n1,Otters swim.\n")
    build_index(tables, out, words_only=True)
    assert found(out) == ["Eels migrate.", "Herons wade.", "Otters swim."]
    build_index(tables[1:], out, words_only=True)
    assert found(out) == ["Eels migrate.", "Otters swim."]


def test_failures_are_reported_on_every_run(notes, out):
    (notes / "rows.jsonl").write_text('{"text": "Eels migrate."}\n{"text": "Half \\ud83d"}\n{broken\n')
    build_index([notes], out, words_only=True)
    (notes / "heron.txt").write_text("")
    for _ in range(2):
        failures = build_index([notes], out, words_only=True).failures
        assert [failure.id for failure in failures] == ["heron.txt", "rows.jsonl:2", "rows.jsonl:3"]
    assert found(out) == ["Eels migrate.", "Otters swim."]


def test_with_nothing_readable_the_old_index_stays(notes, out):
    build_index([notes], out, words_only=True)
    (notes / "table.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="no text column"):
        build_index([notes / "table.csv"], out, words_only=True)
    assert found(out) == ["Herons wade.", "Otters swim."]


def test_what_is_not_an_index_is_left_alone(notes):
    for target in (notes, notes / "otter.txt"):
        with pytest.raises(InputError):
            build_index([notes], target, words_only=True)
    with pytest.raises(InputError, match="not an index"):
        Index(notes)
    assert sorted(file.read_text() for file in notes.iterdir()) == ["Herons wade.", "Otters swim."]


def test_an_index_inside_the_folder_is_not_indexed(notes):
    for name in ("one", "two", "one"):
        report = build_index([notes], notes / name, words_only=True)
        assert (report.passages, report.failures, report.skipped) == (2, (), ())


def garble(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)


@pytest.mark.parametrize("damage", [os.unlink, lambda file: os.truncate(file, file.stat().st_size // 2), garble])
def test_damage_to_any_file_is_reported_and_mended(notes, out, tmp_path, damage):
    build_index([notes], out)
    files = [file.relative_to(out) for file in out.rglob("*") if file.is_file() and file.suffix != ".lock"]
    assert len(files) > 8
    for number, file in enumerate(files):
        copy = shutil.copytree(out, tmp_path / str(number))
        damage(copy / file)
        with pytest.raises(InputError, match="veracity index"):
            Index(copy)
        build_index([notes], copy, words_only=True)
        assert found(copy) == ["Herons wade.", "Otters swim."]


def test_a_newer_format_is_named(notes, out):
    build_index([notes], out, words_only=True)
    (out / store.MANIFEST).write_text(json.dumps({"format": store.FORMAT + 1}))
    with pytest.raises(InputError, match="Upgrade"):
        Index(out)
    assert build_index([notes], out, words_only=True).added == 2


def build_until_killed(notes, out, step):
    """Die without warning just before the file operation numbered `step`."""
    steps = iter(range(step, -1, -1))

    def hook(event, _):
        if event in ("open", "os.rename", "os.remove", "os.rmdir", "os.mkdir") and not next(steps):
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)
    build_index([notes], out, words_only=True)


def test_a_kill_at_any_step_leaves_the_old_index_or_the_new(notes, out, tmp_path):
    build_index([notes], out, words_only=True)
    (notes / "otter.txt").write_text("Otters dive.")
    seen = set()
    for step in range(0, 1000, 7):
        copy = shutil.copytree(out, tmp_path / str(step))
        writer = multiprocessing.get_context("fork").Process(target=build_until_killed, args=(notes, copy, step))
        writer.start()
        writer.join()
        if writer.exitcode != -signal.SIGKILL:
            break
        seen.add(tuple(found(copy)))
        build_index([notes], copy, words_only=True)
        assert found(copy) == ["Herons wade.", "Otters dive."]
        assert len([entry for entry in copy.iterdir() if entry.is_dir()]) == 1
    assert writer.exitcode == 0
    assert seen == {("Herons wade.", "Otters swim."), ("Herons wade.", "Otters dive.")}


def test_writers_take_turns_while_readers_keep_working(notes, out):
    build_index([notes], out, words_only=True)
    opened_before = Index(out)
    with ThreadPoolExecutor(2) as pool:
        builds = [pool.submit(build_index, [file], out, words_only=True) for file in [*notes.iterdir()] * 6]
        while not all(build.done() for build in builds):
            assert found(out) in (["Herons wade.", "Otters swim."], ["Herons wade."], ["Otters swim."])
    assert [build.result().passages for build in builds] == [1] * 12
    assert len(opened_before.search(["otter heron"], 5)[0]) == 2

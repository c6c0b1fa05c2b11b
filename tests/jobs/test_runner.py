import random
import signal
import subprocess
import sys
import tracemalloc
from itertools import count, islice

import pytest

from veracity.formats import output
from veracity.formats.claims import read_claims
from veracity.formats.tables import read_rows
from veracity.jobs import progress
from veracity.jobs.runner import Summary, run_batches, run_job
from veracity.records.claims import Claim
from veracity.records.errors import InputError, ModelError, SourceError
from veracity.records.rows import Failure

CLAIMS = [Claim(str(number), f"claim {number}") for number in range(1, 41)]
# Says when it starts a batch, and does only as many as it gets lines on stdin.
JOB = """
import signal, sys
from pathlib import Path
from veracity.formats.claims import read_claims
from veracity.jobs.runner import run_job

def process(batch):
    print(batch[0].id, flush=True)
    sys.stdin.readline()
    return batch

signal.signal(signal.SIGINT, signal.default_int_handler)
source, out = map(Path, sys.argv[1:])
run_job(read_claims(source), process, sources=[source], out=out, batch_size=50)
"""


class Work:
    """Hands its rows back, or raises `error` for a batch with one of the `bad` ids."""

    def __init__(self, error=None, bad=()):
        self.error, self.bad, self.calls = error, set(bad), []

    def __call__(self, batch):
        self.calls.append([claim.id for claim in batch])
        if self.bad.intersection(self.calls[-1]):
            raise self.error
        return batch

    @property
    def seen(self):
        return [name for call in self.calls for name in call]


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in.txt").write_text("\n".join(claim.text for claim in CLAIMS))
    return tmp_path / "in.txt"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.csv"


@pytest.fixture
def run(source, out):
    return lambda work, **options: run_job(
        read_claims(source), work, sources=[source], out=out, batch_size=10, **options
    )


@pytest.fixture
def interrupted(run):
    with pytest.raises(KeyboardInterrupt):
        run(Work(KeyboardInterrupt, ["25"]))


def texts(path):
    return [row["text"] for row in read_rows(path)]


def start(source, out):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-c", JOB, source, out], **pipes)


def test_a_bad_row_fails_alone_and_order_is_kept():
    unread = Failure("0", "unreadable")
    results = list(run_batches([unread, *CLAIMS], Work(ValueError("odd"), ["5"]), 8))
    assert results == [unread, *CLAIMS[:4], Failure("5", "ValueError: odd"), *CLAIMS[5:]]


def test_a_missing_result_does_not_shift_the_others():
    results = list(run_batches(CLAIMS[:3], lambda batch: [claim for claim in batch if claim.id != "2"]))
    assert [(result.id, isinstance(result, Failure)) for result in results] == [("1", False), ("2", True), ("3", False)]


def test_an_endless_input_streams():
    assert len(list(islice(run_batches((Claim(str(n), "a") for n in count()), Work()), 100))) == 100


def test_a_model_error_stops_the_job_and_leaves_nothing(run, source):
    work = Work(ModelError("gone"), ["1"])
    with pytest.raises(ModelError):
        run(work)
    assert len(work.calls) == 1
    assert list(source.parent.iterdir()) == [source]


def test_a_source_that_is_down_is_tried_once_a_batch_until_it_is_back():
    work = Work(SourceError("down"), map(str, range(31)))
    assert list(run_batches(CLAIMS, work, 10)) == [Failure(claim.id, "down") for claim in CLAIMS[:30]] + CLAIMS[30:]
    assert [len(call) for call in work.calls] == [10, 1, 1, 1, 10, 10, 10]


def test_a_source_that_rejects_a_few_rows_is_not_down():
    results = run_batches(CLAIMS, Work(SourceError("no"), ["1", "2", "3", "15"]), 10)
    assert [result.id for result in results if isinstance(result, Failure)] == ["1", "2", "3", "15"]


def test_with_no_output_rows_go_to_the_caller():
    results = []
    summary = run_job(CLAIMS, Work(InputError("odd"), ["40"]), sources=[], emit=results.append)
    assert results == [*CLAIMS[:39], Failure("40", "odd")]
    assert summary == Summary(39, 1, 0, Failure("40", "odd"))


@pytest.mark.parametrize(("torn", "kept"), [(0, 20), (1, 19), (30, 19)])
def test_resuming_does_only_what_is_left(interrupted, run, source, out, torn, kept):
    assert not out.exists()
    [journal] = out.parent.glob("*/*.journal")
    journal.write_bytes(journal.read_bytes()[: -torn or None])
    work = Work()
    assert run(work) == Summary(40, 0, kept)
    assert work.seen == [claim.id for claim in CLAIMS[kept:]]
    assert texts(out) == [claim.text for claim in CLAIMS]
    assert set(out.parent.iterdir()) == {source, out}


def test_a_changed_input_is_not_mixed_in(interrupted, run, source, out, capsys):
    source.write_text(source.read_text().upper())
    assert run(Work()).resumed == 0
    assert texts(out) == [claim.text.upper() for claim in CLAIMS]
    assert "changed" in capsys.readouterr().err


def test_other_settings_neither_use_nor_destroy_the_rows_so_far(interrupted, run):
    other = Work(KeyboardInterrupt, ["15"])
    with pytest.raises(KeyboardInterrupt):
        run(other, fingerprint={"model": "other"})
    assert other.seen[0] == "1"
    assert run(Work()).resumed == 20


def test_running_again_retries_only_the_failed_rows(run, out):
    assert run(Work(SourceError("down"), ["7"])).failed == 1
    assert texts(out)[6] is None
    work = Work()
    assert run(work) == Summary(40, 0, 39)
    assert work.seen == ["7"]
    assert texts(out) == [claim.text for claim in CLAIMS]


def test_the_input_is_never_overwritten(out):
    out.write_text("claim\na\n")
    with pytest.raises(InputError, match="an input"):
        run_job(read_claims(out), Work(), sources=[out], out=out)
    assert out.read_text() == "claim\na\n"


def test_a_second_run_on_one_output_is_refused(run, source, out):
    with start(source, out) as first:
        first.stdout.readline()
        with pytest.raises(InputError, match="Another run"):
            run(Work())
        first.communicate()
    assert texts(out) == [claim.text for claim in CLAIMS]


def test_no_row_is_lost_or_doubled_over_twenty_kills(source, out):
    lines = [f"claim {number} " + "x" * 200 for number in range(8000)]
    source.write_text("\n".join(lines))
    chance, reached = random.Random(0), 0
    for stop in [signal.SIGKILL] * 20 + [signal.SIGINT] * 2:
        with start(source, out) as job:
            job.stdin.write(b"\n" * 6)
            job.stdin.flush()
            starts = [int(job.stdout.readline()) for _ in range(chance.randint(2, 6))]
            job.send_signal(stop)
            job.wait()
        assert starts[0] >= reached
        assert not out.exists()
        reached = starts[-1]
    with start(source, out) as job:
        assert b"Resuming" in job.communicate()[1]
    assert texts(out) == lines
    assert set(out.parent.iterdir()) == {source, out}


def test_a_bad_row_in_a_large_batch_is_found_in_few_tries():
    claims, work = [Claim(str(number), "a") for number in range(2000)], Work(ValueError("odd"), ["777"])
    assert list(run_batches(claims, work, 2000)) == [*claims[:777], Failure("777", "ValueError: odd"), *claims[778:]]
    assert len(work.calls) < 100


def test_the_last_of_several_retries_counts(run, out):
    run(Work(InputError("first"), ["1", "7", "40"]))
    with pytest.raises(KeyboardInterrupt):
        run(Work(KeyboardInterrupt, ["1"]))
    assert run(Work(InputError("second"), ["1", "40"])).resumed == 37
    assert [row["failure"] for row in read_rows(out)] == ["second", *[None] * 38, "second"]
    assert run(Work()).resumed == 38
    assert texts(out) == [claim.text for claim in CLAIMS]


def test_rows_from_a_damaged_line_on_are_done_again(interrupted, run, out):
    [journal] = out.parent.glob("*/*.journal")
    journal.write_bytes(journal.read_bytes().replace(b'claim 12"', b"\0" * 9))
    assert run(Work()).resumed == 11
    assert texts(out) == [claim.text for claim in CLAIMS]


def test_a_change_in_any_source_starts_anew(source, out):
    second = source.with_name("second.txt")
    for text, resumed in (("a", 0), ("a", 39), ("b", 0)):
        second.write_text(text)
        assert run_job(CLAIMS, Work(ValueError(), ["1"]), sources=[source, second], out=out).resumed == resumed


def test_what_a_run_came_to_use_must_not_change(run, source, out, capsys):
    first = Work(KeyboardInterrupt, ["25"])
    with pytest.raises(KeyboardInterrupt):
        run(first, uses=lambda: {"model@1"} if first.calls else set())
    updated = Work(KeyboardInterrupt, ["15"])
    with pytest.raises(KeyboardInterrupt):
        run(updated, uses=lambda: {"model@2"})
    assert updated.seen[0] == "1"
    assert "used model@1" in capsys.readouterr().err
    assert run(Work(), uses=lambda: {"model@1", "another@1"}).resumed == 20
    assert set(out.parent.iterdir()) == {source, out}


def test_progress_is_logged_for_each_batch_and_while_writing(run, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_LOG_EVERY", 0)
    run(Work(ValueError(), ["35"]))
    assert capsys.readouterr().err.splitlines() == [
        *("10 rows", "20 rows", "30 rows", "40 rows, 1 failed"),
        *("Preparing the file: 40 of 40 rows", "Writing the file: 40 of 40 rows", "Finishing the file"),
    ]


def test_a_terminal_gets_a_bar_while_writing(run, monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    run(Work(), total=40)
    shown = capsys.readouterr().err
    assert "40 of 40 rows" in shown
    assert "Finishing the file" in shown


@pytest.mark.parametrize("ending", [".jsonl", ".csv"])
def test_memory_does_not_grow_with_the_rows(tmp_path, monkeypatch, ending):
    def peak(rows):
        tracemalloc.start()
        claims = (Claim(str(number), "x" * 200) for number in range(rows))
        run_job(claims, lambda batch: batch, sources=[], out=tmp_path / f"out{ending}")
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    monkeypatch.setattr(output, "_CHUNK", 100_000)
    peak(1)  # imports
    assert peak(20_000) < 1.2 * peak(2_000)


def test_a_broken_character_is_not_taken_for_damage(out):
    claims = [Claim("1", "\udcff"), *CLAIMS[1:]]
    for resumed in (0, 39):
        assert run_job(claims, Work(ValueError(), ["40"]), sources=[], out=out).resumed == resumed

"""Making an index, and bringing it up to date."""

import os
import shutil
from array import array
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from veracity.evidence import store
from veracity.evidence.contents import (
    CATALOGUE,
    CATALOGUE_JSON,
    DOCUMENT,
    FILE,
    NAME,
    ROWS,
    VECTORS,
    WORDING,
    WORDS,
    Catalogue,
    Contents,
    Keys,
    key,
    wording,
)
from veracity.evidence.splitting import split
from veracity.evidence.word_index import WordIndex, WordWriter, passage_json, writing
from veracity.formats.documents import REVIEW_ENDINGS, find_files, read_documents
from veracity.formats.files import ending
from veracity.models.hub import model_version
from veracity.records.errors import InputError
from veracity.records.passages import Passage
from veracity.records.rows import Failure
from veracity.text.language import is_english

# Called with a stage, how much of it is done, and its total where that is known.
Progress = Callable[[str, int, int | None], None]

_EMBEDDING_BATCH = 64
_LANGUAGE_SAMPLE = 200
_FOREIGN_SHARE = 0.1  # above it, the multilingual encoder is used
_NAMED_SKIPS = 5


@dataclass(frozen=True, slots=True)
class IndexReport:
    """What indexing did, counted in documents."""

    added: int
    updated: int
    removed: int
    unchanged: int
    passages: int  # in the index now
    embedded: int  # passages that were embedded in this run
    encoder: str | None
    failures: tuple[Failure, ...]
    skipped: tuple[str, ...] = ()  # files of kinds that cannot be read, such as pictures

    @property
    def skipped_note(self) -> str:
        names = ", ".join(self.skipped[:_NAMED_SKIPS]) + ", ..." * (len(self.skipped) > _NAMED_SKIPS)
        return f"Skipped, as not a kind of file that can be read ({len(self.skipped):,}): {names}"


def build_index(
    paths: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    words_only: bool = False,
    columns: Mapping[str, str] | None = None,
    progress: Progress | None = None,
) -> IndexReport:
    """Make the index in `out` hold exactly the documents under `paths`, doing only the work that is new."""
    inputs = [Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]
    if not inputs:
        raise InputError("Name at least one file or folder to index.")
    find_files([path for path in inputs if not path.is_dir()])  # a mistyped path is refused before `out` is made
    try:
        with store.drafting(Path(out)) as draft, ExitStack() as writers:
            files, skipped = _named_files(inputs)
            build = _Build(draft, writers, columns or {}, progress or (lambda *_: None))
            rows = build.read(files)
            if not len(rows):
                cause = "".join(f" {failure.id}: {failure.failure}" for failure in build.failures[:1])
                raise InputError(f"Found no readable documents in {', '.join(map(str, inputs))}.{cause}")
            return replace(build.finish(rows, words_only), skipped=skipped)
    except OSError as error:
        raise InputError(f"Cannot write the index {out}: {error.strerror or error}.") from error


def _named_files(paths: Sequence[Path]) -> tuple[dict[Path, str], tuple[str, ...]]:
    """The files to read, with their names, and the names of the rest. A name is a path from where `paths` meet."""
    others: list[Path] = []
    found = find_files(paths, others.append)
    root = os.path.commonpath([os.path.abspath(path if path.is_dir() else path.parent) for path in paths])  # noqa: PTH100

    def named(files: list[Path]) -> dict[Path, str]:
        return {
            file: _valid_unicode(Path(os.path.relpath(file, root)).as_posix())
            for file in files
            if not store.belongs_to_index(file)
        }

    return named(found), tuple(named(others).values())


class _Build:
    def __init__(self, draft: Path, writers: ExitStack, columns: Mapping[str, str], progress: Progress) -> None:
        self._draft, self._writers, self._columns, self._progress = draft, writers, columns, progress
        self._old: Contents | None
        try:
            self._old = store.load(draft.parent, Contents.read)
        except InputError:
            self._old = None  # new, damaged or of another format: all are built from nothing
        self._old_rows: Keys = self._old.rows if self._old else np.empty((0, 4), np.int64)
        self._files: dict[int, list[Failure]] = {}
        self._read = 0

    @property
    def failures(self) -> list[Failure]:
        return [failure for failures in self._files.values() for failure in failures]

    def read(self, files: Mapping[Path, str]) -> Keys:
        """The rows of the new index. Files that changed are read, and so are those that gave no document."""
        fruitful = set(np.unique(self._old_rows[:, FILE]).tolist())
        kept = []
        rows = array("q")
        for path, name in files.items():
            file = self._file_key(path, name)
            if self._old and file in fruitful:
                self._files[file] = self._old.catalogue.files[file]
                kept.append(file)
                continue
            self._files[file] = []
            for document in read_documents(path, name, self._columns):
                if failure := document if isinstance(document, Failure) else self._add(document, file, rows):
                    self._files[file].append(Failure(_valid_unicode(failure.id), _valid_unicode(failure.failure)))
        old_rows = self._old_rows[np.isin(self._old_rows[:, FILE], kept)]
        return np.concatenate([old_rows, np.frombuffer(rows, np.int64).reshape(-1, 4)])

    def finish(self, rows: Keys, words_only: bool) -> IndexReport:
        old = self._old
        embedded = 0
        if old and old.catalogue.files == self._files and len(old.rows) == len(rows) and self._fits(old, words_only):
            catalogue = old.catalogue
        else:
            self._writer.remove(np.setdiff1d(self._old_rows[:, DOCUMENT], rows[:, DOCUMENT]).tolist())
            self._writers.close()
            name = version = None
            if not words_only:
                name, version, embedded = self._embed(np.unique(rows[:, WORDING]))
            digest = key(np.unique(rows[:, DOCUMENT]).tobytes() + str(version).encode())
            catalogue = Catalogue(f"{digest:016x}", name, version, self._files)
            np.save(self._draft / ROWS, rows)
            (self._draft / CATALOGUE).write_bytes(CATALOGUE_JSON.dump_json(catalogue))
            store.publish(self._draft)
        return IndexReport(*_changes(self._old_rows, rows), len(rows), embedded, catalogue.encoder, (*self.failures,))

    @staticmethod
    def _fits(old: Contents, words_only: bool) -> bool:
        """Whether the old index has the embeddings that are wanted, or rightly has none."""
        if old.catalogue.encoder is None:
            return words_only
        return not words_only and model_version(old.catalogue.encoder) == old.catalogue.encoder_version

    @cached_property
    def _writer(self) -> WordWriter:
        if self._old:
            shutil.copytree(self._old.folder / WORDS, self._draft / WORDS)
        return self._writers.enter_context(writing(self._draft / WORDS))

    @cached_property
    def _indexed(self) -> set[int]:
        return set(self._old_rows[:, DOCUMENT].tolist())

    def _file_key(self, path: Path, name: str) -> int:
        try:
            status = path.stat()
            stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        except OSError:
            stamp = []  # reading it will report the cause
        # An index from before fact-checks were known took them for plain text, so its keys for such files must differ.
        reading = ("reviews",) * (ending(path) in REVIEW_ENDINGS)
        return key(ascii((str(path.absolute()), name, stamp, sorted(self._columns.items()), *reading)).encode())

    def _add(self, document: Passage, file: int, rows: "array[int]") -> Failure | None:
        self._read += 1
        self._progress("Reading documents", self._read, None)
        try:
            whole = key(passage_json(document))
        except ValueError:
            return Failure(str(document.document), "Its name or text is not valid Unicode.")
        if not (passages := split(document)):
            return Failure(str(document.document), "It has no text.")
        name = key(str(document.document).encode())
        for passage in passages:
            worded = key(wording(passage).encode())
            rows.extend((file, name, whole, worded))
            if whole not in self._indexed:
                self._writer.add(passage, whole, worded)
        self._indexed.add(whole)
        return None

    def _embed(self, wordings: Keys) -> tuple[str, str, int]:
        """Write a vector for each wording. Gives the encoder's name and version, and how many vectors are new."""
        from veracity.models.encoder import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, encoder

        words = WordIndex.open(self._draft / WORDS)

        def texts(keys: Keys) -> list[str]:
            return [wording(words.passages(worded)[0]) for worded in keys.tolist()]

        sample = texts(wordings[:_LANGUAGE_SAMPLE])  # keys are hashes, so the first are a fair sample
        foreign = sum(not is_english(text) for text in sample) > _FOREIGN_SHARE * len(sample)
        name = MULTILINGUAL_ENCODER if foreign else ENGLISH_ENCODER
        model = encoder(name)
        old = self._old if self._old and self._old.catalogue.encoder_version == model.version else None
        known = np.unique(old.rows[:, WORDING]) if old else wordings[:0]
        is_new = ~np.isin(wordings, known)
        done, total = 0, int(is_new.sum())
        # Written in order, not through a memory map, where a full disk would kill the process.
        with (self._draft / VECTORS).open("wb") as file:
            header = {"descr": "<f4", "fortran_order": False, "shape": (len(wordings), model.width)}
            np.lib.format.write_array_header_1_0(file, header)
            for at in range(0, len(wordings), _EMBEDDING_BATCH):
                batch, new = wordings[at : at + _EMBEDDING_BATCH], is_new[at : at + _EMBEDDING_BATCH]
                vectors = np.empty((len(batch), model.width), "<f4")
                if old and old.vectors is not None:
                    vectors[~new] = old.vectors[np.searchsorted(known, batch[~new])]
                if new.any():
                    vectors[new] = model.encode(texts(batch[new]))
                    done += int(new.sum())
                    self._progress("Embedding passages", done, total)
                file.write(vectors.tobytes())
        return name, model.version, total


def _changes(old: Keys, new: Keys) -> tuple[int, int, int, int]:
    """How many documents were added, updated, removed and left unchanged."""

    def names_only_in(rows: Keys, other: Keys) -> Counter[int]:
        documents, first = np.unique(rows[:, DOCUMENT], return_index=True)
        return Counter(rows[first[~np.isin(documents, other[:, DOCUMENT])], NAME].tolist())

    came, went = names_only_in(new, old), names_only_in(old, new)
    updated = (went & came).total()
    return came.total() - updated, updated, went.total() - updated, len(np.unique(new[:, DOCUMENT])) - came.total()


def _valid_unicode(text: str) -> str:
    """A file's name need not be valid Unicode."""
    return text.encode(errors="backslashreplace").decode()

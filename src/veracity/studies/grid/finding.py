"""Finding a study file by its name, and the data files that it names."""

import os
from pathlib import Path

from veracity.formats.files import ending
from veracity.formats.tables import TABLE_ENDINGS
from veracity.records.errors import InputError


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).with_name("shipped").glob("*.toml"))}


def study_file(given: str | os.PathLike[str]) -> Path:
    path = Path(given)
    if found := path if os.path.isfile(path) else shipped().get(str(given).lower()):  # noqa: PTH113 (never raises)
        return found
    raise InputError(f"{given} is neither a study file nor one of the shipped studies: {', '.join(shipped())}.")


def data_file(folder: Path, name: str) -> Path:
    """The file or folder `name`, or else the one table of that name with an ending."""
    path = folder / name
    if path.exists():
        return path
    found = [
        file
        for file in (sorted(path.parent.iterdir()) if path.parent.is_dir() else ())
        if ending(file) in TABLE_ENDINGS
        and file.name.lower().removesuffix(".gz").removesuffix(".zst").removesuffix(ending(file)) == path.name.lower()
    ]
    if len(found) > 1:
        raise InputError(f"{path} could be {' or '.join(file.name for file in found)}. Keep one, or give its ending.")
    if not found:
        raise InputError(
            f"{path} does not exist, with or without an ending such as .csv or .jsonl.gz. "
            "Name the folder of the data with --data."
        )
    return found[0]

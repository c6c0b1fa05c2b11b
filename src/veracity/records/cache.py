"""Where cached indexes, pages and replies are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(name: str) -> Path:
    """A folder that only this user can read, since it holds their text."""
    root = Path(os.environ.get("VERACITY_CACHE") or user_cache_path("veracity"))
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = root / name
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder

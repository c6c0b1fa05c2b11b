"""The choices that a user makes when training."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Settings:
    method: str = "auto"
    encoder: str | None = None  # a Hugging Face name or a folder
    clean: bool = False  # drop links, mentions, hashtags, emoji, numbers and English stop words first
    budget: float | None = None  # seconds
    epochs: int | None = None  # at most
    seed: int = 0

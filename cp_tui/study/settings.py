"""A study's settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """A study or an export that lacks a setting has its default, so a new one needs no new format."""

    seed: int = 0
    training_share: float = 0.0
    hide_models: bool = False
    mode: str = "mark"
    guidelines: str = ""
    show_slurs: bool = False
    secret: str = ""  # the key for pseudonyms

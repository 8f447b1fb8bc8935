"""Sources. Items are alike only within one kind of text and one kind of judgment, so each is calibrated apart."""

from dataclasses import dataclass

OWN = "own sentences"  # Studies store this name for all items from a lab's files, whatever their task.


@dataclass(frozen=True, order=True)
class Source:
    text: str  # This is the value of an item's `source`.
    crowd: bool = False

    @property
    def name(self) -> str:
        """Users give this name to --source."""
        text = self.text.lower().removesuffix(" sentences").replace(" ", "-")
        return f"{text}-crowd" if self.crowd else text

    @property
    def is_own(self) -> bool:
        return self.text.startswith(OWN)  # A merge adds to the name of items that were drawn in another way.

    @property
    def title(self) -> str:
        return f"{self.text} with a crowd's answers" if self.crowd else self.text

    @property
    def described(self) -> str:
        return self.title.replace(OWN, "your own files")

    def matches(self, written: str) -> bool:
        """Whether some part of its name or its text is what a user wrote."""
        known = {*self.name.split("-"), *self.text.lower().split()}
        return set(written.lower().replace("-", " ").split()) <= known


@dataclass(frozen=True)
class Basis:
    """What a calibration rests on, as far as that changes its claim."""

    source: Source | None  # None where the first release pooled several
    originals: bool = False  # some of its items have a known answer
    none_unrecorded: bool = False  # some of its picks came in a file that could not say "none fits"

    @property
    def crowd(self) -> bool:
        return bool(self.source and self.source.crowd)

"""Modes: what a person sees while they answer, and what they may do."""

from enum import StrEnum


class Mode(StrEnum):
    MARK = "mark"  # Tick every candidate that fits.
    FIRST = "first"  # Pick the first candidate that fits.
    BLIND = "blind"  # Type an answer, and only then see the candidates and tick them.
    CLOZE = "cloze"  # Only type an answer.
    TRIAL = "trial"  # Type an answer, with whatever help the trial's arm gives.
    LABEL = "label"  # Pick the one label of a corpus's word or row.
    SEVERAL = "several"  # Tick every label of a corpus's row.
    ENTITIES = "entities"  # Mark every entity of a corpus's sentence.
    EXTRACT = "extract"  # Pick or mark the words of a passage that answer a question.
    IMPORT = "import"  # The answer was collected elsewhere.

    @property
    def picks_one(self) -> bool:
        """Whether a digit saves at once, where otherwise it ticks and Enter saves."""
        return self in (Mode.FIRST, Mode.LABEL)

    @property
    def ticks_all_that_fit(self) -> bool:
        return self in (Mode.MARK, Mode.BLIND, Mode.SEVERAL)

    @property
    def marks_text(self) -> bool:
        return self in (Mode.ENTITIES, Mode.EXTRACT)

    @property
    def lists_candidates(self) -> bool:
        return self.picks_one or self.ticks_all_that_fit

    @property
    def starts_unaided(self) -> bool:
        """Whether the first answer is typed with no suggestion in view."""
        return self in (Mode.BLIND, Mode.CLOZE)

    @property
    def reads_from_the_top(self) -> bool:
        """Whether the candidates after the one that was picked count as never read."""
        return self is Mode.FIRST

    @property
    def needs_a_label(self) -> bool:
        """Whether "none fits" is no answer."""
        return self is Mode.LABEL

    @property
    def has_own_order(self) -> bool:
        """Whether each person gets the items in a different order."""
        return self is Mode.CLOZE

    @property
    def is_experiment(self) -> bool:
        """Whether answers measure people, so that they cannot be changed and calibrate nothing."""
        return self is Mode.TRIAL

    @property
    def is_on_screen(self) -> bool:
        return self is not Mode.IMPORT


CHOOSABLE = [mode.value for mode in (Mode.MARK, Mode.FIRST, Mode.BLIND, Mode.CLOZE)]

"""Why a study will not take an answer. Unlike one that merely failed to be written, it is not kept for later."""

from cp_tui.errors import CpTuiError


class Refused(CpTuiError):
    """The answer stays on screen, where the person may mend it."""


class Overtaken(Refused):
    """Something has happened since the question was put, and it is no longer this person's to answer."""

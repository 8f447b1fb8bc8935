"""The one error that users are meant to see."""


class CpTuiError(Exception):
    """A problem that the user can mend. The message names the cause and the remedy."""

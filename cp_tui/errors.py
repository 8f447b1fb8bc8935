"""The one error that users are meant to see."""


class CpTuiError(Exception):
    """A problem that the user can mend. The message is the cause, followed by the remedy."""

    def __init__(self, cause: object = "", remedy: object = "") -> None:
        self.cause, self.remedy = str(cause), str(remedy)
        super().__init__(f"{cause} {remedy}" if remedy else cause)

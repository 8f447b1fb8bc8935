"""A command that runs in a helper process while the app goes on, with what it has said so far."""

import time
from typing import TypeVar

import msgspec

from cp_tui.errors import CpTuiError
from cp_tui.notices import Reading
from cp_tui.render.report import Report
from cp_tui.tui.helper_process import HelperProcess

Result = TypeVar("Result")


class Job:
    """A thread runs `follow`. Everything else only reads what that has set."""

    def __init__(self, title: str, helper: HelperProcess) -> None:
        self.title, self._helper = title, helper
        self.is_running, self.was_cancelled = True, False
        self.error = ""
        self.said: list[str] = []  # without routine messages
        self.latest = ""  # the latest message of any kind
        self.bar: tuple[str, int, int] | None = None  # a description, and how many are done of how many
        self.readings: list[Reading] = []
        self.report: Report | None = None
        self._result: object = None
        self.news = 0  # It grows whenever any of these changes.
        self.started_at = self.ended_at = time.monotonic()

    @property
    def has_succeeded(self) -> bool:
        return not self.is_running and not self.error and not self.was_cancelled

    def result(self, shape: type[Result]) -> Result:
        return msgspec.convert(self._result, shape)

    def follow(self) -> None:
        try:
            for line in self._helper.lines():
                self._take(line)
                self.news += 1
        except CpTuiError as error:
            self.error = "" if self.was_cancelled else str(error)
        finally:
            self.is_running, self.ended_at = False, time.monotonic()
            self.news += 1

    def _take(self, line: dict) -> None:
        notice = line.get("notice", {})
        if "report" in line:
            self._result, self.report = line["result"], msgspec.convert(line["report"], Report)
        elif "bar" in notice:
            description, done, total = notice["bar"]
            self.bar = (description, done, total) if done < total else None
        elif "reading" in notice:
            self.readings = [*self.readings, Reading(*notice["reading"])]
        elif "message" in notice:
            self.latest = notice["message"]
            if not notice["routine"]:
                self.said = [*self.said, self.latest]

    def cancel(self) -> None:
        if self.is_running:
            self.was_cancelled = True
            self._helper.stop()

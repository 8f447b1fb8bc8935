"""An answer that could not be saved waits in its annotator's own folder, for their next sitting."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cp_tui import outputs, paths
from cp_tui.errors import CpTuiError
from cp_tui.seeding import digest
from cp_tui.study.answering.refusals import Refused
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.storage.file import Study
from cp_tui.study.storage.migrations import waiting_answers


def _folder() -> Path:
    return paths.home() / "unsaved"


def discard(secret: str, annotator: str) -> None:
    """Delete someone's unsaved answers from this account's folder."""
    for file in _folder().glob(f"{digest(secret, annotator)}-*.json"):
        file.unlink()


class UnsavedAnswers:
    """One sitting's judgments, each under its item."""

    def __init__(self, study: Study, annotator: str) -> None:
        self._study, self._annotator = study, annotator
        self._saved: dict[str, Judgment] = {}
        self.kept_in: Path | None = None  # the file of an answer that could not be saved

    def _file(self, judgment: Judgment) -> Path:
        person = digest(self._study.settings_at_opening.secret, self._annotator)
        return _folder() / f"{person}-{digest(self._study.path, judgment.item)}.json"

    def _keep(self, judgment: Judgment) -> Path:
        _folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        file, content = self._file(judgment), {"study": str(self._study.path), "row": judgment.as_row()}
        with outputs.replacing(file, 0o600) as scratch:
            scratch.write_text(json.dumps(content), encoding="utf-8")
        return file

    @contextmanager
    def saving(self, judgment: Judgment) -> Iterator[None]:
        try:
            with self._study.writing():
                yield
        except Refused:
            raise
        except CpTuiError:
            with suppress(OSError):  # It is still on screen.
                self.kept_in = self._keep(judgment)
            raise
        self._saved[judgment.item] = judgment
        if self.kept_in and self.kept_in == self._file(judgment):
            self.kept_in.unlink(missing_ok=True)
            self.kept_in = None

    def keep_all(self) -> int:
        """Keep every answer of this sitting for the next, since the study was overwritten. Returns how many."""
        waiting = {self.kept_in} - {None}
        for judgment in self._saved.values():
            if self._file(judgment) != self.kept_in:
                waiting.add(self._keep(judgment))
        return len(waiting)

    def waiting(self) -> list[tuple[Judgment, Path]]:
        """Those kept for this study, even if it has moved, the oldest first. Whoever saves one deletes its file."""
        found = []
        for file in self._files():
            kept = json.loads(file.read_bytes())
            meant_for = Path(kept["study"])
            if meant_for.resolve() == self._study.path or not meant_for.exists():
                row = waiting_answers.row_in(kept) | {"annotator": self._annotator}
                found.append((Judgment.from_values(row), file))
        return sorted(found, key=lambda each: each[0].created_at)

    def _files(self) -> Iterator[Path]:
        """This person's files, including those that were kept before they were renamed."""
        former_names = self._study.column("SELECT alias FROM aliases WHERE annotator = ?", self._annotator)
        for name in (*former_names, self._annotator):
            yield from sorted(_folder().glob(f"{digest(self._study.settings_at_opening.secret, name)}-*.json"))

"""An answer that could not be saved waits in its annotator's own folder, for their next sitting."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from cp_tui import outputs, paths
from cp_tui.errors import CpTuiError
from cp_tui.seeding import digest
from cp_tui.study.answering.refusals import Refused
from cp_tui.study.storage.file import Study


def _folder() -> Path:
    return paths.home() / "unsaved"


def _file(study: Study, annotator: str, question: object) -> Path:
    return _folder() / f"{digest(study.settings_at_opening.secret, annotator)}-{digest(study.path, question)}.json"


def discard(secret: str, annotator: str) -> None:
    """Delete someone's unsaved answers from this account's folder."""
    for file in _folder().glob(f"{digest(secret, annotator)}-*.json"):
        file.unlink()


class UnsavedAnswers:
    """One sitting's answers of one kind. Each is a row of its table, with a key for what it answers."""

    def __init__(self, study: Study, annotator: str, kind: str) -> None:
        self._study, self._annotator, self._kind = study, annotator, kind
        self._saved: dict[object, object] = {}
        self.kept_in: Path | None = None  # the file of an answer that could not be saved

    def _keep(self, question: object, answer: object) -> Path:
        _folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        file = _file(self._study, self._annotator, question)
        with outputs.replacing(file, 0o600) as scratch:
            scratch.write_text(json.dumps({"study": str(self._study.path), self._kind: answer}), encoding="utf-8")
        return file

    @contextmanager
    def saving(self, question: object, answer: object) -> Iterator[None]:
        try:
            with self._study.writing():
                yield
        except Refused:
            raise
        except CpTuiError:
            with suppress(OSError):  # It is still on screen.
                self.kept_in = self._keep(question, answer)
            raise
        self._saved[question] = answer
        if self.kept_in and self.kept_in == _file(self._study, self._annotator, question):
            self.kept_in.unlink(missing_ok=True)
            self.kept_in = None

    def keep_all(self) -> int:
        """Keep every answer of this sitting for the next, since the study was overwritten. Returns how many."""
        waiting = {self.kept_in} - {None}
        for question, answer in self._saved.items():
            if _file(self._study, self._annotator, question) != self.kept_in:
                waiting.add(self._keep(question, answer))
        return len(waiting)

    def waiting(self) -> Iterator[tuple[dict[str, Any], Path]]:
        """The rows that were kept for this study, even if it has moved. Whoever saves one deletes its file."""
        for file in self._files():
            kept = json.loads(file.read_bytes())
            meant_for = Path(kept["study"])
            if self._kind in kept and (meant_for.resolve() == self._study.path or not meant_for.exists()):
                yield kept[self._kind] | {"annotator": self._annotator}, file

    def _files(self) -> Iterator[Path]:
        """This person's files, including those that were kept before they were renamed."""
        former_names = self._study.column("SELECT alias FROM aliases WHERE annotator = ?", self._annotator)
        for name in (*former_names, self._annotator):
            yield from sorted(_folder().glob(f"{digest(self._study.settings_at_opening.secret, name)}-*.json"))

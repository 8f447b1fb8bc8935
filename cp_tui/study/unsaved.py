"""An answer that could not be saved waits in its annotator's own folder, for their next sitting."""

import json
from pathlib import Path

from cp_tui import outputs, paths
from cp_tui.seeding import digest
from cp_tui.study import items, judgments
from cp_tui.study.file import Study
from cp_tui.study.judgments import Judgment
from cp_tui.study.queue import Queue


def _folder() -> Path:
    return paths.home() / "unsaved"


def file_for(study: Study, judgment: Judgment) -> Path:
    return (
        _folder()
        / f"{digest(study.settings_at_opening.secret, judgment.annotator)}-{digest(study.path, judgment.item)}.json"
    )


def keep(study: Study, judgment: Judgment) -> Path:
    _folder().mkdir(parents=True, exist_ok=True, mode=0o700)
    file = file_for(study, judgment)
    with outputs.replacing(file, 0o600) as scratch:
        scratch.write_text(json.dumps({"study": str(study.path), "judgment": vars(judgment)}), encoding="utf-8")
    return file


def submit(study: Study, queue: Queue, task: str, annotator: str) -> None:
    """Save those of this study, also after a move, unless the annotator has answered the item since."""
    for file in sorted(_folder().glob(f"{digest(study.settings_at_opening.secret, annotator)}-*.json")):
        kept = json.loads(file.read_bytes())
        judgment, meant_for = Judgment(**kept["judgment"] | {"revision": 1}), Path(kept["study"])
        is_here = meant_for.resolve() == study.path or not meant_for.exists()
        if is_here and items.task_of(study, judgment.item) == task:
            with study.writing():
                latest = judgments.latest(study, judgment.item, annotator)
                if not latest or latest.created_at < judgment.created_at:
                    queue.submit(judgment)
            file.unlink()

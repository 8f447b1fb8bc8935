"""A file read as `label` reads it, and written back as `export` does, with no model and no study."""

import json

from cp_tui.annotation.answers import Entities, Extract, read_answer
from cp_tui.formats import format_for
from cp_tui.formats.base import Labelled, LabelledCorpus
from cp_tui.kinds.entities.task import TASK as ENTITIES
from cp_tui.notices import Listener, listening
from cp_tui.tables import label_files
from cp_tui.tables.understanding import ReadOptions, parse_columns
from cp_tui.tasks import ANSWERS, OWN_LABELS


class _Heard(Listener, list):
    def say(self, message, routine):
        self.append(message)


class CorpusFile:
    def __init__(self, file, task=OWN_LABELS, labels=None, check=False, columns="", **how):
        how = ReadOptions(parse_columns(columns) if columns else {}, **how)
        with listening(heard := _Heard()):
            self.task = label_files.read(labels, task) if labels else task
            self.format = format_for(file, self.task)
            stored = "".join(each.text for each in self.format.read(file, self.task, how, check))
        self.documents, self.said = self.format.from_stored(stored), " ".join(heard)
        self.texts = [" ".join(each.parts[0].split()) for each in self.documents]
        self._keys = [each.labels_in("")[0] for each in self.documents]

    @property
    def known(self):
        """Each document's known answer in plain values, or None."""
        return [_plain(key) if key else None for key in self._keys]

    def saved(self, out):
        """Marked text is exported with its known answers, and a row with the first label."""
        nothing = {ENTITIES.name: Entities(()), ANSWERS.name: Extract()}.get(self.task.name)
        if nothing is None:
            labels = [Labelled(self.task.labels.ids[0], "model")] * len(self._keys)
        else:
            labels = [Labelled(read_answer(key) if key else nothing, "file") for key in self._keys]
        self.format.save(LabelledCorpus(self.task, lambda: self.documents, labels), out, out.suffix)
        return out

    def exported(self, folder):
        return [json.loads(line) for line in self.saved(folder / "out.jsonl").read_bytes().splitlines()]


def _plain(key):
    if not key.startswith('{"'):
        return key
    answer = read_answer(key)
    if isinstance(answer, Entities):
        return [each[:3] for each in answer.entities]
    return (answer.start, answer.words) if isinstance(answer, Extract) else list(answer.labels)

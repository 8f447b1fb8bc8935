"""Any CoNLL-U file with Universal tags, as a corpus to train on."""

from pathlib import Path

from cp_tui.corpora.corpus import Corpus
from cp_tui.errors import CpTuiError
from cp_tui.tasks.upos import UNIVERSAL_TAGS
from cp_tui.text import conllu
from cp_tui.text.sentence import Sentence

_FEWEST_SENTENCES = 50
_CALIBRATION_SENTENCES, _DEVELOPMENT_SENTENCES = 600, 300


class Treebank(Corpus):
    """A treebank with no file stands for whichever one a model was trained on."""

    name = "treebank"
    title = "training treebank"
    tags = UNIVERSAL_TAGS
    is_known_text = False

    def __init__(self, file: Path | None = None) -> None:
        self._sentences = self._read(file) if file else []
        count = len(self._sentences)
        self.held_out = (0, min(_CALIBRATION_SENTENCES, count // 10), min(_DEVELOPMENT_SENTENCES, count // 20))

    def from_file(self, file: Path) -> "Treebank":
        return Treebank(file)

    def sentences(self) -> list[Sentence]:
        if not self._sentences:
            raise CpTuiError(
                "No sentences with Universal tags come with cp-tui.",
                "Give your own to `cp-tui prepare` or `cp-tui train` with --from FILE.",
            )
        return self._sentences

    def _read(self, file: Path) -> list[Sentence]:
        found = []
        for number, each in enumerate(conllu.read(file)):
            tags = self.tags.in_conllu(each, file, required=True)
            found.append(Sentence(number, str(number), "", tuple(each.parts), {self.tags.name: tags}))
        if len(found) < _FEWEST_SENTENCES:
            raise CpTuiError(f"Training needs {_FEWEST_SENTENCES} sentences, and {file} has {len(found)}.")
        return found


TREEBANK = Treebank()

"""What stands in for a corpus where only the lab has texts with its labels."""

from cp_tui.corpora.corpus import Corpus
from cp_tui.errors import CpTuiError
from cp_tui.tasks.answer_spans import AnswerSpans
from cp_tui.tasks.label_sets import LabelSet
from cp_tui.tasks.own_labels import LabelList
from cp_tui.text.sentence import Sentence


class _Absent(Corpus):
    name = "none"
    title = "no corpus"
    tags = LabelList(())
    has_sentences = is_known_text = False

    def knows(self, labels: LabelSet) -> bool:
        return isinstance(labels, LabelList | AnswerSpans)

    def sentences(self) -> list[Sentence]:
        raise CpTuiError(
            "No texts for this task come with cp-tui.",
            "Give your own to `cp-tui prepare` with --from FILE.",
        )


ABSENT = _Absent()

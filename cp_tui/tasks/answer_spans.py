"""A question with a passage, which some of the passage's words may answer."""

from cp_tui.errors import CpTuiError
from cp_tui.tasks.label_sets import OpenLabels
from cp_tui.tasks.scopes import Question
from cp_tui.tasks.task import Task
from cp_tui.tasks.whole_texts import WholeText
from cp_tui.text.extracts import normalised
from cp_tui.text.query import SEPARATOR, Query, Written
from cp_tui.text.tidying import tidy

NO_ANSWER = "(no answer)"


class AnswerSpans(OpenLabels):
    """In a round or a set, an answer's label is its words in SQuAD's normal form."""

    in_any_corpus = False

    def read(self, answer: str) -> str:
        return NO_ANSWER if answer.strip() == NO_ANSWER else normalised(tidy(answer))

    def answers(self, written: str) -> list[str]:
        return [self.read(written)] if written.strip() else []

    def stored(self, cell: str) -> str | None:
        return cell or None


class QuestionAndPassage(WholeText):
    noun = "question"
    fields = ("text", "context")
    how_to_read = "Read the question, and find its answer in the passage."
    tip = f"Write a question and its passage as: question{SEPARATOR}passage."

    def query(self, written: Written) -> Query:
        parts = self.parts(written)
        if len(parts) < 2:
            raise CpTuiError("the question has no passage.", f"A table has it in the column context. {self.tip}")
        return Query.of_texts(*parts)

    def doubts(self, question: Question) -> list[str]:
        return [""]


ANSWERS = Task(
    name="answers",
    labels=AnswerSpans("answer"),
    scope=QuestionAndPassage(),
    head="answers",
    question="Which answer the question?",
    instructions="Mark every candidate that answers the question A from the passage B. If none does, type one.",
    models=("squad",),
)

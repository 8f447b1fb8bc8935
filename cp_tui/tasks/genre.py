"""Which of Brown's 15 genres a sentence comes from."""

from collections.abc import Sequence

from cp_tui.tasks.label_sets import ClosedLabels
from cp_tui.tasks.scopes import Question
from cp_tui.tasks.task import Task
from cp_tui.tasks.whole_texts import WholeText
from cp_tui.text.sentence import Sentence
from cp_tui.text.splitting import sentence_bounds

_DESCRIPTIONS = {
    "News": "a newspaper's reporting",
    "Editorial": "a newspaper's opinion or letters",
    "Reviews": "of plays, books and music",
    "Religion": "books and tracts on faith",
    "Hobbies": "skills, trades and pastimes",
    "Popular lore": "general-interest non-fiction",
    "Belles-lettres": "essays, biography, memoirs",
    "Government": "official and company papers",
    "Learned": "science and scholarship",
    "Fiction": "general novels and stories",
    "Mystery": "detective fiction",
    "Science fiction": "space and the future",
    "Adventure": "action fiction and westerns",
    "Romance": "love stories",
    "Humour": "comic essays and stories",
}


class _Genres(ClosedLabels):
    in_any_corpus = True
    one_of = "one of Brown's genres, such as News or Romance"

    def of(self, sentence: Sentence) -> Sequence[str]:
        return [sentence.genre]


class OneSentence(WholeText):
    tip = "Write one sentence."

    def doubts(self, question: Question) -> list[str]:
        several = len(list(sentence_bounds(question.query))) > 1
        return ["not calibrated for several sentences at once"] if several else super().doubts(question)


GENRE = Task(
    name="genre",
    labels=_Genres("genres", "genre", _DESCRIPTIONS),
    scope=OneSentence(),
    head="genre",
    question="Which could it be from?",
    instructions="""\
Mark every kind of text that this sentence could plausibly come from. A short one may fit several.

    The council voted 5 to 2 on Tuesday to raise the sewer tax.

    [x] News        fits
    [x] Editorial   is less likely, but plausible
    [ ] Romance     is far-fetched""",
    split="document",
    asks_for_the_genre=True,
)

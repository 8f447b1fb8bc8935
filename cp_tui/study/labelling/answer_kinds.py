"""The kinds of answer that a corpus's units can have. Each knows how its candidates are offered and read."""

from collections.abc import Mapping, Sequence

from cp_tui.annotation.answers import Answer, Entities, Extract, OneLabel, SeveralLabels, read_answer
from cp_tui.annotation.modes import Mode
from cp_tui.annotation.opinions import Offered
from cp_tui.tasks import Task
from cp_tui.tasks.label_sets import LabelSet

MOST_CANDIDATES, MOST_LISTED = 9, 10
Ranked = Mapping[str, float | None]  # the model's short list of keys, which may be older than the labels


class OneOfTheLabels:
    """A candidate's key is a label's id."""

    mode = Mode.LABEL
    answer_type: type[Answer] = OneLabel
    rule = ""  # for the certificate: when a unit counts as wrong, if that needs saying

    def __init__(self, labels: LabelSet) -> None:
        self.labels, self.noun = labels, labels.noun

    def answer(self, key: str) -> Answer | None:
        """It is None if a label in it has been removed."""
        return OneLabel(key).relabelled(self.labels.present)

    def fits(self, answer: Answer) -> bool:
        return isinstance(answer, self.answer_type)

    def keys(self, answers: Sequence[Answer]) -> list[str]:
        return [label for answer in answers for label in answer.labels]

    @property
    def on_screen(self) -> str:
        if len(self.labels.ids) <= MOST_LISTED:
            count = "" if self.labels.added_at or self.labels.has_former_labels else f"{len(self.labels.ids)} "
            return f"listed all {count}{self.noun}s"
        return f"listed the model's {MOST_CANDIDATES} likeliest {self.noun}s, and any other could be typed"

    def offer(self, ranked: Ranked, with_chances: bool) -> Offered:
        """Without chances, the order tells nothing of the model's choice."""
        labels, chances = self.labels, dict[str, float]()
        for given, chance in ranked.items():
            if label := labels.present(given):
                chances[label] = chances.get(label, 0) + (chance or 0)
        if len(labels.ids) <= MOST_LISTED:
            listed = list(labels.ids)
        else:
            listed = list(dict.fromkeys([*chances, *labels.all_present(labels.added_at)]))[:MOST_CANDIDATES]
            listed = listed if with_chances else sorted(listed, key=labels.ids.index)
        return {label: chances.get(label, 0) if with_chances else None for label in listed}

    def slipped(self, answer: Answer, draw: float) -> Answer:
        """Another answer, chosen by a number from 0 to 1."""
        others = [it for it in self.labels.ids if it not in answer.labels and self.labels.is_offered(it, True)]
        return OneLabel(others[int(draw * len(others))])


class AnyOfTheLabels(OneOfTheLabels):
    """A candidate's key is a label's id. The machine's whole answer stands before them, under its own key."""

    mode, answer_type = Mode.SEVERAL, SeveralLabels
    rule = "A row counts as wrong unless all of its labels match."

    def answer(self, key: str) -> Answer | None:
        return read_answer(key).relabelled(self.labels.present)

    def fits(self, answer: Answer) -> bool:
        return isinstance(answer, OneLabel | SeveralLabels)

    def offer(self, ranked: Ranked, with_chances: bool) -> Offered:
        labels = self.labels
        return super().offer({it: p for it, p in ranked.items() if labels.present(it) in labels.ids}, with_chances)

    def slipped(self, answer: Answer, draw: float) -> Answer:
        """One label is overlooked, or one is added."""
        return SeveralLabels(sorted({*answer.labels} ^ {self.labels.ids[int(draw * len(self.labels.ids))]}))


class _MarkedText(OneOfTheLabels):
    """A candidate's key is a whole stored answer."""

    def answer(self, key: str) -> Answer | None:
        return read_answer(key).relabelled(self.labels.present)

    def keys(self, answers: Sequence[Answer]) -> list[str]:
        return [answer.key for answer in answers if not answer.is_skip]


class SetOfEntities(_MarkedText):
    mode, answer_type = Mode.ENTITIES, Entities
    rule = "A sentence counts as wrong unless all of its spans and their types match."

    def __init__(self, labels: LabelSet) -> None:
        self.labels, self.noun = labels, "annotation"

    @property
    def on_screen(self) -> str:
        return "listed all types"

    def offer(self, ranked: Ranked, with_chances: bool) -> Offered:
        """A proposal to correct, or nothing."""
        return dict(list(ranked.items())[:with_chances])

    def slipped(self, answer: Answer, draw: float) -> Answer:
        """One entity is overlooked. A sentence with none has nothing to overlook."""
        assert isinstance(answer, Entities)
        return Entities(each for at, each in enumerate(answer.entities) if at != int(draw * len(answer.entities)))


class OneExtract(_MarkedText):
    mode, answer_type = Mode.EXTRACT, Extract
    rule = "Two answers count as the same if they match after SQuAD's normalisation."

    @property
    def on_screen(self) -> str:
        return f"listed up to {MOST_CANDIDATES} of the model's likeliest spans, and any other could be marked"

    def offer(self, ranked: Ranked, with_chances: bool) -> Offered:
        """Saying that there is no answer has a key of its own. The fixed order is that of the passage."""
        spans = {key: answer for key in ranked if isinstance(answer := read_answer(key), Extract) and answer.words}
        if with_chances:
            return {key: ranked[key] or 0 for key in list(spans)[:MOST_CANDIDATES]}
        return dict.fromkeys(sorted(list(spans)[:MOST_CANDIDATES], key=lambda key: (spans[key].start, spans[key].end)))

    def slipped(self, answer: Answer, draw: float) -> Answer:
        return Extract()


def kind_for(task: Task) -> OneOfTheLabels:
    kinds = {"sentence": SetOfEntities, "question": OneExtract}
    return kinds.get(task.scope.noun, OneOfTheLabels)(task.labels)

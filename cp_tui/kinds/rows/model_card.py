"""The card of an exported model: what it was trained on, and how often it is right on rows that it has not seen."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import NamedTuple

import numpy as np

from cp_tui.annotation.coefficients import wilson
from cp_tui.formats.base import Labelled
from cp_tui.labelling.certificate.certificate import certificate
from cp_tui.labelling.models import exporting
from cp_tui.labelling.models.exporting import SIMULATED_CHECKER, as_text
from cp_tui.study.answering.label_lists import names_a_study
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.standing import needs
from cp_tui.tasks.own_labels import described
from cp_tui.text.display import counted

_USE = """\
```python
from pathlib import Path

from sentence_transformers import SentenceTransformer

folder = Path("FOLDER")
labels = (folder / "labels.txt").read_text(encoding="utf-8").splitlines()
scores = SentenceTransformer(str(folder)).encode(["A text to label."])
print([labels[row.argmax()] for row in scores])
```

Each text gets a score for each line of `labels.txt`. The scores are logits, so a softmax turns them into probabilities.
Those carry no guarantee, and tend to be too high."""


class Accuracy(NamedTuple):
    accuracy: float
    interval: tuple[float, float]
    rows: int

    @classmethod
    def of(cls, right: Sequence[bool], weights: Sequence[float]) -> "Accuracy":
        """The interval is Wilson's, for as many equal rows as these unequal ones are worth."""
        accuracy, worth = float(np.average(right, weights=weights)), sum(weights) ** 2 / np.square(weights).sum()
        low, high = wilson(accuracy, worth)
        return cls(accuracy, (float(low), float(high)), len(right))

    def __str__(self) -> str:
        return f"{self.accuracy:.1%} (95% interval {self.interval[0]:.1%} to {self.interval[1]:.1%})"


def rows_stood_for(state: LabellingState) -> dict[int, float]:
    """How many of the table's rows each judged one stands for. It is empty until a sample is complete.

    The rows outside the frozen pool were all judged, and stand for themselves. The sample stands for the pool.
    """
    freeze = state.freeze
    if not freeze:
        return {}
    units, sample = freeze.suggestions.units, freeze.sample
    if any(needs(freeze, state.settled.get(units[place])) for place in sample or range(freeze.most_wrong, freeze.pool)):
        return {}
    weights = defaultdict[int, float](float)
    for place in (*(sample or range(freeze.pool)), *range(freeze.pool, len(units))):
        if units[place] in state.settled and not state.settled[units[place]].answer.is_skip:
            weights[state.first_like(units[place])] += (
                freeze.pool / len(sample) if sample and place < freeze.pool else 1
            )
    return _without(weights, set(state.tuning.units), state) if state.tuning else weights


def _without(weights: Mapping[int, float], seen: set[int], state: LabellingState) -> dict[int, float]:
    """The encoder learned from a random part of the early answers. The rest of those stand in for that part."""
    assert state.tuning
    by_time = sorted(state.distinct, key=lambda unit: state.given[unit][0].created_at)
    early = weights.keys() & by_time[: state.tuning.answers] | weights.keys() & seen
    held_out = sum(weights[it] for it in early - seen)
    if not held_out:
        return {unit: weight for unit, weight in weights.items() if unit not in seen}
    times = sum(weights[it] for it in early) / held_out
    return {unit: weight * (times if unit in early else 1) for unit, weight in weights.items() if unit not in seen}


def _accuracy(held_out: Accuracy | None, judges: str, is_tuned: bool) -> str:
    if not held_out:
        return "It has not been measured, since the labelling has no complete random sample yet."
    return (
        f"Its held-out accuracy is {held_out}. That is an estimate of how often it gives the label that the "
        f"{judges} would, on new texts like the table's. It comes from "
        f"five-fold cross-validation on {counted(held_out.rows, 'judged row')}, each weighted by the number of rows "
        "that it stands for. In each fold the unjudged rows were labelled afresh, without that fold's answers."
        + (" No row that the encoder was fine-tuned on is among them." if is_tuned else "")
    )


def _about_an_older_study(state: LabellingState, held_out: Accuracy | None) -> list[str]:
    older = next(filter(names_a_study, state.labelling.taggers), None)
    if not older or not held_out:
        return []
    return [
        f"The labelling started from the model of {as_text(older)}. Any row that was judged there too is not wholly "
        "unseen, so if the two studies share rows, that accuracy may be too high."
    ]


def text(state: LabellingState, encoder: str, lessons: Sequence[Labelled], held_out: Accuracy | None) -> str:
    labelling, found = state.labelling, certificate(state)
    givers = exporting.givers_of(lessons)
    sources = exporting.in_words(givers)
    judges = [name for by, name in (("person", "annotators"), (SIMULATED_CHECKER, "simulated checker")) if givers[by]]
    counts, base = Counter(str(it.label) for it in lessons), exporting.encoder_title(encoder)
    changed = f"fine-tuned on {len(state.tuning.units):,} judged rows" if state.tuning else "unchanged"
    listed = (f"| {as_text(name)} | {as_text(about)} | {counts[name]:,} |" for name, about in described(labelling.task))
    return "\n\n".join(
        [
            exporting.front_matter("sentence-transformers", "text-classification", encoder),
            f"# A classifier for the labels of {as_text(labelling.file)}",
            f"This is the sentence encoder {base}, {changed}, with a dense head. It was exported by cp-tui "
            f"{version('cp-tui')}, and needs only sentence-transformers, 5.2 or newer, with transformers 5. "
            f"It was saved by sentence-transformers {version('sentence-transformers')} and transformers "
            f"{version('transformers')}. The encoder's own licence applies to it.",
            _USE,
            "## Training data",
            f"The head was trained on {counted(givers.total(), 'distinct row')} of {as_text(labelling.file)}, and on "
            f"each label's name and description. The rows were labelled as follows: {sources}.",
            "\n".join(["| Label | Description | Rows |", "| --- | --- | --- |", *listed]),
            "## Accuracy",
            _accuracy(held_out, " and the ".join(judges) or "annotators", bool(state.tuning)),
            *_about_an_older_study(state, held_out),
            "## The certificate",
            "The table's certificate is about its exported labels. It says nothing about this model, or about "
            "other texts.",
            f"> {as_text(found.text)}\n" if found else "The table had no certificate when this was exported.\n",
        ]
    )

"""A token-classification model that imitates a labelling's entities, and its card.

The study's own learner uses the whole corpus to tag a word, so no pipeline could run it.
"""

from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from typing import NamedTuple

import numpy as np

from cp_tui.annotation.answers import Entities
from cp_tui.errors import CpTuiError
from cp_tui.formats.base import Labelled
from cp_tui.labelling.models import exporting
from cp_tui.labelling.models.exporting import PortableModel, as_text
from cp_tui.labelling.models.portable_tagger import Mark, PortableTagger
from cp_tui.labelling.outcome import labelled_corpus
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.study.labelling import corpus
from cp_tui.study.labelling.corpus import Labelling
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage.file import Study
from cp_tui.tasks.own_labels import described
from cp_tui.text.display import counted

_MOST_SENTENCES = 6_000
_MOST_HELD_OUT, _HELD_OUT_SHARE = 300, 0.2
_USE = """\
```python
from transformers import pipeline

find = pipeline("token-classification", model="FOLDER", aggregation_strategy="simple")
for entity in find("A sentence to mark."):
    print(entity["start"], entity["end"], entity["entity_group"])
```"""


class _Sentence(NamedTuple):
    text: str
    marks: list[Mark]
    labelled: Labelled


def portable_model(study: Study) -> PortableModel:
    state = LabellingState(study)
    labelling, encoder = state.labelling, study.settings.encoder
    sentences = _sentences(study, labelling) if state.labelled or labelling.audit else []
    if not any(each.marks for each in sentences):
        raise CpTuiError(f"{study.path} has no entities to learn from yet.", "Mark some first, with `cp-tui annotate`.")
    types = [name for name, _ in described(labelling.task)]
    tagger = PortableTagger(encoder, types, Catalog.from_environment().device)
    tagger.read([each.text for each in sentences], [each.marks for each in sentences])
    verdict = _agreement(tagger, sentences)
    tagger.fit(range(len(sentences)))
    return PortableModel(tagger.save, _card(labelling, encoder, tagger, sentences, verdict), verdict)


def _sentences(study: Study, labelling: Labelling) -> list[_Sentence]:
    """The distinct sentences in a random order. Where there are too many, those that people judged are kept."""
    name_of, distinct = labelling.task.labels.name_of, dict[str, _Sentence]()
    for document, labelled in zip(corpus.documents(study, labelling), labelled_corpus(study).labels, strict=True):
        text = document.query().text
        if isinstance(labelled.label, Entities):
            marks = [(it.start, it.end, name_of(it.label)) for it in labelled.label.entities]
            distinct.setdefault(text, _Sentence(text, marks, labelled))
    found, generator = list(distinct.values()), np.random.default_rng(0)
    shuffled = [found[number] for number in generator.permutation(len(found))]
    kept = sorted(shuffled, key=lambda each: each.labelled.by != "person")[:_MOST_SENTENCES]
    return [kept[number] for number in generator.permutation(len(kept))]


def _agreement(tagger: PortableTagger, sentences: Sequence[_Sentence]) -> str:
    count = min(_MOST_HELD_OUT, int(_HELD_OUT_SHARE * len(sentences)))
    held_out = sentences[:count]
    in_the_study = sum(len(each.marks) for each in held_out)
    if not in_the_study:
        return "There are too few entities to measure how well it agrees with the study."
    tagger.fit(range(count, len(sentences)))
    found = tagger.marks([each.text for each in held_out])
    pairs = [(set(marks), set(each.marks)) for marks, each in zip(found, held_out, strict=True)]
    shared = sum(len(its & theirs) for its, theirs in pairs)
    same = sum(its == theirs for its, theirs in pairs)
    f1 = 2 * shared / (in_the_study + sum(map(len, found)))
    return (
        f"On {counted(count, 'held-out sentence')}, it gives exactly the study's entities in {same / count:.1%}. "
        f"Against the study's {in_the_study:,} there, its F1 is {f1:.1%}."
    )


def _card(
    labelling: Labelling, encoder: str, tagger: PortableTagger, sentences: Sequence[_Sentence], verdict: str
) -> str:
    counts = Counter(name for each in sentences for _, _, name in each.marks)
    types = (f"| {as_text(name)} | {as_text(about)} | {counts[name]:,} |" for name, about in described(labelling.task))
    sources = exporting.in_words(exporting.givers_of(each.labelled for each in sentences))
    return "\n\n".join(
        [
            exporting.front_matter("transformers", "token-classification", encoder),
            f"# A model for the entities of {as_text(labelling.file)}",
            f"This is {exporting.encoder_title(encoder)}, cut to its first {counted(tagger.layers, 'layer')} and "
            f"otherwise unchanged, with a linear head. It was exported by cp-tui {version('cp-tui')}, and needs only "
            f"transformers 5. It was saved by transformers {version('transformers')}. "
            "The encoder's own licence applies to it.",
            _USE,
            "## Training data",
            f"The head was trained on {counted(len(sentences), 'distinct sentence')} of {as_text(labelling.file)}, "
            f"which were marked as follows: {sources}.",
            "\n".join(["| Type | Description | Entities |", "| --- | --- | --- |", *types]),
            "## Where it differs from the study",
            f"{verdict} The sentences for that comparison are kept from a first head, and the exported one learns from "
            "them too. The study's own entities may be wrong, so this is agreement and not accuracy.",
            "- The study's learner also uses a word's spelling, its neighbours and its other occurrences in the "
            "corpus. This model only imitates it, and people's answers do not override its guesses.\n"
            "- It tags each word piece separately, so an entity may start or end inside a word, or be split in two.\n"
            f"- It learned from single sentences, and reads {tagger.longest:,} word pieces. Divide longer texts first.",
            "## The certificate",
            "A certificate is about the corpus's exported entities. It says nothing about this model, or about other "
            "texts.\n",
        ]
    )

"""A corpus's examples and answers, in the forms that a transformer's heads train on."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from cp_tui.corpora import examples
from cp_tui.corpora.examples import Example
from cp_tui.predictors.encoders.encoder import Encoder
from cp_tui.tasks import POS, POS_VISIBLE, Task
from cp_tui.tasks.label_sets import ClosedLabels
from cp_tui.text.sentence import Sentence

_TOKENS_PER_BLANK = 7


def tagging_tasks(tags: ClosedLabels) -> tuple[Task, Task]:
    """Returns the tasks of tagging a blank and of tagging a visible word, with the given tag set."""
    return replace(POS, labels=tags), replace(POS_VISIBLE, labels=tags)


def several_blanks(task: Task, sentences: Sequence[Sentence], seed: object = "training") -> list[Example]:
    """Returns examples with about one blank in seven tokens, so that one pass teaches several answers."""
    return [
        example
        for sentence in sentences
        for example in examples.draw(task, [sentence], max(1, len(sentence.tokens) // _TOKENS_PER_BLANK), seed)
    ]


def tag_numbers(tags: ClosedLabels, chosen: Sequence[Example]) -> Tensor:
    return torch.tensor([tags.positions[tag] for example in chosen for tag in example.answers])


def first_pieces(encoder: Encoder, chosen: Sequence[Example]) -> Tensor:
    """The first wordpiece of each hidden word."""
    words = [f" {example.sentence.tokens[token]}" for example in chosen for token in example.query.asked]
    spellings = encoder.tokenizer(words, add_special_tokens=False)["input_ids"]
    return torch.tensor([ids[0] for ids in spellings])

"""Stand-ins for Brown and BERT, made from the shipped lexicon alone, for a host that has neither."""

import random
import string
from functools import cache
from itertools import accumulate

import torch
from transformers import BertConfig, BertForMaskedLM, BertTokenizer

from cp_tui import paths
from cp_tui.predictors.lexicon import Lexicon
from cp_tui.tasks.brown_tags import BROWN_TAGS
from cp_tui.text.sentence import Sentence

SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}


@cache
def _commonest_words():
    lexicon = Lexicon.load(paths.shipped("models") / "bert", BROWN_TAGS)
    return lexicon, sorted(lexicon.words, key=lambda word: -lexicon.count(word))


def sentences(count, words=2_000):
    """Words drawn by their frequency, each with its commonest tag, in sentences of Brown's lengths."""
    (lexicon, common), generator = _commonest_words(), random.Random(0)
    totals = list(accumulate(map(lexicon.count, common[:words])))
    found = []
    for number in range(count):
        length = 4 + min(120, round(generator.gammavariate(2, 8)))
        tokens = generator.choices(common[:words], cum_weights=totals, k=length)
        tags = [max(lexicon.tag_counts[token], key=lexicon.tag_counts[token].get) for token in tokens]
        found.append(Sentence(number, f"ca{number // 20}", "News", (*tokens, "."), {BROWN_TAGS.name: (*tags, ".")}))
    return found


def random_bert(folder, pieces=30_522, **shape):
    """With no `shape`, as large as BERT base."""
    start = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *".,", *string.ascii_lowercase]
    start += [f"##{letter}" for letter in string.ascii_lowercase]
    vocabulary = list(dict.fromkeys([*start, *_commonest_words()[1]]))[:pieces]
    torch.manual_seed(0)
    BertForMaskedLM(BertConfig(vocab_size=pieces, **shape)).save_pretrained(folder)
    BertTokenizer(vocab={piece: number for number, piece in enumerate(vocabulary)}).save_pretrained(folder)
    return str(folder)

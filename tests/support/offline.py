"""Stand-ins for Brown and BERT, made from the shipped lexicon alone, for a host that has neither."""

import random
import string
from collections import defaultdict
from functools import cache
from itertools import accumulate

import torch
from transformers import BertConfig, BertForPreTraining, BertTokenizer, GPT2Config, GPT2LMHeadModel

from cp_tui import paths
from cp_tui.predictors.core.lexicon import Lexicon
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
    found, documents = [], defaultdict(list)
    for number in range(count):
        length = 4 + min(120, round(generator.gammavariate(2, 8)))
        tokens = generator.choices(common[:words], cum_weights=totals, k=length)
        tags = [max(lexicon.tag_counts[token], key=lexicon.tag_counts[token].get) for token in tokens]
        document, labels = f"ca{number // 20}", {BROWN_TAGS.name: (*tags, ".")}
        found.append(Sentence(number, document, "News", (*tokens, "."), labels, in_document=documents[document]))
        documents[document].append(found[-1])
    return found


def random_bert(folder, pieces=30_522, **shape):
    """With no `shape`, as large as BERT base."""
    start = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *".,", *string.ascii_lowercase]
    start += [f"##{letter}" for letter in string.ascii_lowercase]
    vocabulary = list(dict.fromkeys([*start, *_commonest_words()[1]]))[:pieces]
    torch.manual_seed(0)
    BertForPreTraining(BertConfig(vocab_size=pieces, **shape)).save_pretrained(folder)
    BertTokenizer(vocab={piece: number for number, piece in enumerate(vocabulary)}).save_pretrained(folder)
    return str(folder)


def random_gpt(folder, bert):
    """A small one, with that BERT's pieces."""
    tokenizer = BertTokenizer.from_pretrained(bert, bos_token="[CLS]")
    GPT2LMHeadModel(GPT2Config(vocab_size=len(tokenizer), n_embd=32, n_layer=2, n_head=2)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)

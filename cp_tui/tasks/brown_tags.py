"""The 190 Brown tags, in plain English."""

import re
from pathlib import Path

from cp_tui.tasks.label_sets import ClosedLabels

_PARTS = {
    "'": "single quote",
    "''": "closing quote",
    "``": "opening quote",
    "(": "opening bracket",
    ")": "closing bracket",
    "*": "not",
    ",": "comma",
    "--": "dash",
    ".": "end of sentence",
    ":": "colon",
    "ABL": "qualifier before a/an",
    "ABN": "quantifier before the",
    "ABX": "both",
    "AP": "quantity or order word",
    "AT": "article",
    "BE": "verb be",
    "BED": "verb were",
    "BEDZ": "verb was",
    "BEG": "verb being",
    "BEM": "verb am",
    "BEN": "verb been",
    "BER": "verb are",
    "BEZ": "verb is",
    "CC": "joining conjunction",
    "CD": "number",
    "CS": "subordinating conjunction",
    "DO": "verb do",
    "DOD": "verb did",
    "DOZ": "verb does",
    "DT": "singular determiner",
    "DTI": "determiner, any number",
    "DTS": "plural determiner",
    "DTX": "either or neither",
    "EX": "there, as in there is",
    "HV": "verb have",
    "HVD": "verb had, past tense",
    "HVG": "verb having",
    "HVN": "verb had, participle",
    "HVZ": "verb has",
    "IN": "preposition",
    "JJ": "adjective",
    "JJR": "comparative adjective",
    "JJS": "adjective meaning topmost",
    "JJT": "superlative adjective",
    "MD": "modal verb",
    "NIL": "left untagged",
    "NN": "singular noun",
    "NNS": "plural noun",
    "NP": "name",
    "NPS": "plural name",
    "NR": "noun of time or place",
    "NRS": "plural noun of time",
    "OD": "ordinal number",
    "PN": "indefinite pronoun",
    "PP": "pronoun",
    "PP$": "possessive determiner",
    "PP$$": "possessive pronoun",
    "PPL": "singular -self pronoun",
    "PPLS": "plural -selves pronoun",
    "PPO": "object pronoun",
    "PPS": "subject he/she/it",
    "PPSS": "subject I/we/you/they",
    "QL": "degree word",
    "QLP": "degree word, following",
    "RB": "adverb",
    "RBR": "comparative adverb",
    "RBT": "superlative adverb",
    "RN": "noun-like adverb",
    "RP": "verb particle",
    "TO": "to before a verb",
    "UH": "interjection",
    "VB": "verb, base form",
    "VBD": "verb, past tense",
    "VBG": "verb, -ing form",
    "VBN": "verb, past participle",
    "VBZ": "verb, -s form",
    "WDT": "wh- determiner",
    "WP$": "possessive wh- pronoun",
    "WPO": "object wh- pronoun",
    "WPS": "subject wh- pronoun",
    "WQL": "wh- degree word",
    "WRB": "wh- adverb",
}
_WORD_CLASSES = {"noun": "N[NPR]", "verb": "VB", "adjective": "JJ", "adverb": "RB|QL"}


def _describe(tag: str) -> str:
    return " + ".join(_describe_part(re.sub("-[NT]$", "", part)) for part in tag.split("+"))


def _describe_part(part: str) -> str:
    if part in _PARTS:
        return _PARTS[part]
    return f"{_PARTS[part[:-1]]} + not" if part.endswith("*") else f"possessive {_PARTS[part[:-1]]}"


class _BrownTags(ClosedLabels):
    one_of = "a Brown tag, such as NN or VBD"
    search_tip = "Try words such as noun, past or plural."
    column = "XPOS"
    plain_ones = ("NNS", "VBD", "AT", "CD", "JJT", "MD")

    def __init__(self) -> None:
        lines = Path(__file__).with_name("brown-tag-examples.tsv").read_text(encoding="utf-8").splitlines()
        self._examples = {tag: words.split() for tag, _, words in (line.partition("\t") for line in lines)}
        super().__init__("brown-tags", "tag", {tag: _describe(tag) for tag in self._examples})

    def explain(self, label: str) -> str:
        description, examples = super().explain(label), self._examples.get(label)
        return f"{description}: {', '.join(examples)}" if examples else description

    def is_offered(self, label: str, with_slurs: bool) -> bool:
        return label != "NIL"

    def is_compound(self, label: str) -> bool:
        return "+" in label

    def word_class(self, label: str) -> str:
        if not label[0].isalpha() and label != "*":
            return "punctuation"
        return next((name for name, start in _WORD_CLASSES.items() if re.match(start, label)), "function word")


BROWN_TAGS = _BrownTags()

"""The 190 Brown tags, in plain English."""

import re
from pathlib import Path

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
_EXAMPLE_LINES = Path(__file__).with_name("tag-examples.tsv").read_text(encoding="utf-8").splitlines()

EXAMPLES = {tag: words.split() for tag, _, words in (line.partition("\t") for line in _EXAMPLE_LINES)}
TAGS = list(EXAMPLES)
TAG_INDEX = {tag: index for index, tag in enumerate(TAGS)}


def describe(tag: str) -> str:
    return " + ".join(_describe_part(re.sub("-[NT]$", "", part)) for part in tag.split("+"))


def _describe_part(part: str) -> str:
    if part in _PARTS:
        return _PARTS[part]
    return f"{_PARTS[part[:-1]]} + not" if part.endswith("*") else f"possessive {_PARTS[part[:-1]]}"


def explain(tag: str) -> str:
    return f"{describe(tag)}: {', '.join(EXAMPLES[tag])}".rstrip(": ")


def matching(typed: str) -> list[str]:
    """Tags whose name, description or examples hold every typed word, the likeliest meaning first."""
    words = typed.lower().split()
    found = [tag for tag in TAGS if all(word in f"{tag} {explain(tag)}".lower() for word in words)]

    def remoteness(tag: str) -> tuple[bool, bool, bool, int]:
        whole_words = re.findall(r"[\w'-]+", describe(tag))
        return tag != typed.strip().upper(), "+" in tag, not set(words) <= set(whole_words), len(tag)

    return sorted(found, key=remoteness)


def word_class(tag: str) -> str:
    if not tag[0].isalpha() and tag != "*":
        return "punctuation"
    return next((name for name, start in _WORD_CLASSES.items() if re.match(start, tag)), "function word")

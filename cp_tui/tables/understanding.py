"""How a user asks for a file to be read, and what was then made of it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.tasks import Task
from cp_tui.text import languages
from cp_tui.text.display import shortened
from cp_tui.text.files import Faults

CONTEXT_FIELDS = ("before", "after", "document")
FIELDS = ("text", "answer", "annotator", "weight", "original", "genre", "outcome", *CONTEXT_FIELDS)
LABEL, CONFIDENCE, TOKENS = "label", "confidence", "tokens"
_OF_WHOLE_TEXTS = ("text_pair", "context", *(f"option{number}" for number in range(1, 10)), LABEL, CONFIDENCE, TOKENS)
_OF_QUESTIONS = {"question": "text", "answer": LABEL, "passage": "context"}
_OPTION = re.compile(r"(?:option|choice|ending)[ _-]?([0-9]+|[a-i])|([a-i])")
_LIKELY_NAMES = {
    "text_pair": "(text|sentence|question)(pair|b|two)|hypothesis|pair",
    LABEL: "category|class|intent|tags?|ner|ents|gold.*|answer|target|labels",
    "text": "sentence|stimulus|fragment|frame|prompt|question|item|context",
    "answer": "response|completion|word|label|target",
    "annotator": "(participant|subject|worker|annotator|respondent|response|prolific|user|rater)(p?id|name)?|pid|name",
    "weight": "count|cloze.*|freq.*|n|prob.*|proportion|percent.*|share",
    "original": "target.*|correct.*|gold",
    "before": "context.*|pre(ceding|vious|amble|context).*|passage|left.*",
    "after": "following.*|next.*|post(context)?|right.*",
    "document": "doc(id)?|documentid|story(id)?|article(id)?",
    "genre": "category|topic|domain",
}
_MOST_LISTED = 8


class LacksAColumn(CpTuiError):
    """The file may be sound, and only have other names than those that were looked for."""


def plain_name(name: str) -> str:
    return " ".join(name.strip().strip("\"'").lower().split())


def likely_field(name: str, among: Iterable[str]) -> str | None:
    letters = re.sub("[^a-z]", "", name.lower())
    return next((each for each in among if re.fullmatch(_LIKELY_NAMES.get(each, each), letters)), None)


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)  # the file's name for each field, where it differs
    wrapped: bool | None = None
    fragments: bool = False  # each text stops just before its blank
    final_stop: bool = True
    language: str = "en"  # for dividing plain text into sentences
    shown: Sequence[str] = ()  # the columns that a screen shows beside the text
    as_brown_does: bool = False  # Plain text is divided into words for Brown's tags.
    several: bool = False  # A row may have any number of labels.
    marks_text: bool = False  # A label is a part of the text, which a file may give as a list or an object.
    keeps_labels: bool = False  # The labels and their givers are read too, as people's answers.
    sheet: str | None = None  # of a workbook
    keeps_empty_texts: bool = False  # A line of one column that has only "" is a row.
    more_fields: Sequence[str] = ()  # those that only a task about whole texts has

    def for_task(self, task: Task) -> "ReadOptions":
        """Returns these options with the further fields that the task's texts may have."""
        more = (*task.scope.fields[1:], *task.scope.answer_fields)
        if more and self.fragments:
            raise CpTuiError(f"--fragments is for blanks, and {task.name} has none.", "Leave it out.")
        return replace(self, more_fields=more)

    @cached_property
    def joined(self) -> list[str]:
        """The columns that make one text, as in text=title+abstract."""
        names = list(map(plain_name, self.columns.get("text", "").split("+")))
        return names if len(names) > 1 and self.more_fields else []

    def field_of(self, name: str) -> str | None:
        plain = plain_name(name)
        renamed = next((own for own, theirs in self.columns.items() if plain_name(theirs) == plain), None)
        if not renamed and plain in self.joined:
            place = self.joined.index(plain)
            return f"text+{place}" if place else "text"
        if "option1" in self.more_fields and not renamed and (option := _OPTION.fullmatch(plain)):
            key = option[1] or option[2]
            plain = f"option{key if key.isdecimal() else ord(key) - ord('a') + 1}"
            if plain not in self.more_fields:
                raise CpTuiError(f"Options are numbered from 1 to 9, and there is a column '{name}'.", "Rename them.")
        if "context" in self.more_fields and _OF_QUESTIONS.get(plain) not in self.columns:
            plain = _OF_QUESTIONS.get(plain, plain)
        plain = plain.replace(" ", "_") if self.more_fields else plain
        return renamed or (plain if plain in (*FIELDS, *self.more_fields) and plain not in self.columns else None)

    def fields_of(self, names: Sequence[str]) -> list[str | None]:
        """Beside a column `question`, one named `text` is something else, such as the answer's words."""
        found = [(plain_name(name), self.field_of(name)) for name in names]
        has_a_question = ("question", "text") in found and "text" not in self.columns
        return [None if has_a_question and name == own == "text" else own for name, own in found]


def lacking_among(required: Sequence[str], fields: Iterable[str | None]) -> list[str]:
    """The required fields that these do not supply. Tokens make a text, and so does any of its joined columns."""
    present = {"text" if own == TOKENS else own.partition("+")[0] for own in fields if own}
    return [own for own in required if own not in present]


def named_twice(own: str, names: Sequence[str]) -> str:
    """What is wrong when several columns would be read as one field."""
    if len(set(map(plain_name, names))) == 1:
        return f"the column '{plain_name(names[0])}' appears twice. Rename one."
    return f"'{names[0]}' and '{names[-1]}' could each be the {own}. Choose one, as in --columns {own}={names[0]}"


def parse_columns(written: str) -> dict[str, str]:
    """Parses the value of --columns, such as text=Sentence,weight=count."""
    pairs = [part.partition("=") for part in re.split(r",(?=\s*\w+\s*=)", written)]
    columns = {own.strip().lower(): theirs.strip() for own, _, theirs in pairs}
    if not columns.keys() <= {*FIELDS, *_OF_WHOLE_TEXTS} or not all(columns.values()):
        raise CpTuiError(
            f"write FIELD=NAME, as in text=Sentence,weight=count. The fields are {', '.join(FIELDS)}, "
            "and for whole texts label, confidence, text_pair, context, tokens and option1 to option9."
        )
    if len(set(map(plain_name, columns.values()))) < len(pairs):
        raise CpTuiError("give each field once, and each its own column.")
    return columns


def parse_language(written: str) -> str:
    code = written.lower().replace("_", "-").partition("-")[0]
    if not re.fullmatch("[a-z]{2,3}", code):
        raise CpTuiError(f"give a code such as de or hi, not '{written}'.")
    if code == "en":  # The default need not wait for spaCy to load.
        return code
    known = languages.code_for(code)
    if not known:
        say(f"There are no rules for the language '{code}', so general ones divide its text.")
    return known or code


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(shortened(name, 40) for name in names[:_MOST_LISTED]) + more


def suggestion(names: Iterable[str], lacking: Iterable[str]) -> str:
    """The option that would read some of these columns as some of these fields."""
    remaining, pairs = list(lacking), []
    for name in names:
        found = likely_field(name, remaining)
        if found:
            remaining.remove(found)
            pairs.append(f"{found}={name}")
    option = ",".join(pairs)
    return option and "--columns " + (f"'{option}'" if " " in option else option)


@dataclass
class ReadReport:
    """This records how a file was read. The readers fill it in as they go."""

    fields: Sequence[str] = FIELDS  # those that the command can use
    names: dict[str, str | None] = field(default_factory=dict)  # the file's columns, each with its field
    counts: str = ""
    sample: str = ""
    notes: list[str] = field(default_factory=list)
    answers: dict[str, int] = field(default_factory=dict)  # This counts the rows that gave each answer.
    faults: Faults = field(default_factory=Faults)
    tally: Counter[str] = field(default_factory=Counter)  # how often each thing was done to the known answers
    class_names: dict[str, tuple[str, ...]] = field(default_factory=dict)  # what the numbers in a field stand for

    def uses(self, own: str | None) -> bool:
        return (own or "").partition("+")[0] in self.fields

    @property
    def tallied(self) -> list[str]:
        return [f"{what}: {count:,}." for what, count in self.tally.items()]

    @property
    def ignored(self) -> list[str]:
        return [name for name, own in self.names.items() if name and not self.uses(own)]

    def lines(self) -> list[str]:
        used = {name: own for name, own in self.names.items() if own in self.fields}
        lines = [self.counts]
        if used:
            described = [name if plain_name(name) == own else f"{name} as {own}" for name, own in used.items()]
            lines.append(f"Columns used: {listed(described)}.")
        ignored = self.ignored
        if ignored:
            option = suggestion(ignored, [own for own in self.fields if own not in used.values()])
            advice = f" To use {'that' if len(ignored) == 1 else 'some'}: {option or '--columns FIELD=NAME'}"
            lines.append(f"Columns ignored: {listed(ignored)}.{advice}")
        return [*lines, self.sample, *self.notes]

"""Layouts of text files that are not read, each with its name and the way to one that is."""

import re
from typing import NamedTuple

_AS_RIS = "Export the references again as RIS, or convert them to RIS with a reference manager such as Zotero."
_AS_ENTITIES = "To mark entities, add --task entities. Otherwise give the text without its tags."
_ENTITY_TAG = r"(?:O|[BIESLU]-\w+)"


class OtherLayout(NamedTuple):
    title: str
    marks: str  # a pattern for its lines, when they are stripped and the empty ones are left out
    remedy: str


_OTHERS = (
    OtherLayout("EndNote's tagged references", r"^%0 .+\n%\S ", "In EndNote, export them in the style RefMan (RIS)."),
    OtherLayout(
        "references in one of Ovid's own formats",
        r"^VN  ?- Ovid Technologies|^<\d+(\. )?>\n([A-Z]{2}  ?- |(Accession Number|Unique Identifier|Title)$)",
        "In Ovid, export them in the format RIS.",
    ),
    OtherLayout(
        "PubMed's summaries or abstracts for reading",
        r"\A1[.:] .*\n(?:(?!2[.:] ).*\n)*?(?!2[.:] ).*\bPMID: \d",
        "In PubMed, save them in the format PubMed.",
    ),
    OtherLayout("references in BibTeX", r"\A(?:.*\n){0,3}@\w+ ?\{[^\s,]*,\s*\w+\s*=", _AS_RIS),
    OtherLayout("RefWorks' tagged references", r"^RT [A-Z].*\n(SR|ID|A1|T1) ", _AS_RIS),
    OtherLayout("the Cochrane Library's plain text", r"^Record #\d+ of \d+\nID: ", _AS_RIS),
    OtherLayout("Scopus's plain text", r"\AScopus\nEXPORT DATE:", _AS_RIS),
    OtherLayout("PubMed's XML", r"\A(?:<.*\n){0,3}(?:<.*)?<PubmedArticle", "In PubMed, save it in the format PubMed."),
    OtherLayout("XML", r"\A<\?xml ", "Export references as RIS, and other texts as CSV or JSONL."),
    OtherLayout("JSON", r'\A\[?\s*\{\s*"[^"\n]+" ?:', "Rename it to end in .json."),
    OtherLayout("WebAnno TSV", r"\A#FORMAT=WebAnno", "In INCEpTION or WebAnno, export it as CoNLL 2002 or CoNLL-U."),
    OtherLayout("a word and its tag on each line", rf"^(?:(?:\S+ +){{1,3}}{_ENTITY_TAG}\n){{5}}", _AS_ENTITIES),
    OtherLayout("tags in the form word|tag", rf"\A(?:\S+\|{_ENTITY_TAG}\s){{5}}", _AS_ENTITIES),
    OtherLayout(
        "tags in the form word/tag",
        r"\A(?:[^\s/]+/[^\s/\d]{1,15} ){4,}[^\s/]+/[^\s/\d]{1,15}$",
        "Give the text without its tags, or as CoNLL-U.",
    ),
)


def of(lines: str) -> OtherLayout | None:
    return next((each for each in _OTHERS if re.search(each.marks, lines, re.MULTILINE)), None)

import shutil
import zipfile
from pathlib import Path

import nltk.data
import pytest
from nltk.corpus.reader import TaggedCorpusReader

from cp_tui import CpTuiError
from cp_tui.corpora import BROWN, brown, brown_sources, examples
from cp_tui.seeding import digest
from cp_tui.tasks import POS, SPAN, WORD
from cp_tui.tasks.brown_tags import BROWN_TAGS
from cp_tui.text.display import printable
from cp_tui.text.query import BLANK, Query


def test_brown_tokens_read_as_prose():
    tokens = ["``", "Are", "you", "(", "still", ")", "hungry", "''", "?", "?"]
    assert Query.from_tokens(tokens, [6], hide=True).text == '"Are you (still) [BLANK]"?'
    assert Query.from_tokens(tokens, [2], hide=False).marked_text == '"Are [[you]] (still) hungry"?'


@pytest.mark.parametrize("blank", ["[BLANK]", "[MASK]", "___", "__________"])
def test_every_way_of_writing_a_blank(blank):
    query = Query.from_text(f'Mr. Lee  said, "it\'s {blank}."')
    assert query.tokens == ("Mr.", "Lee", "said", ",", "``", "it's", BLANK, ".", "''")
    assert query.asked == (6,)


def test_highlighted_words():
    query = Query.from_text("A [[big]] red [[dog]].")
    assert (query.text, query.asked, query.masked) == ("A big red dog.", (1, 3), False)


def test_control_characters_are_spelled_out():
    assert printable("a\x1b[31m\x9b\u202eb\n") == "a\\x1b[31m\\x9b\\u202eb\\n"


def test_tags_are_described_and_complete_from_descriptions():
    assert len({BROWN_TAGS.explain(tag) for tag in BROWN_TAGS.ids}) == 190
    assert BROWN_TAGS.descriptions["PPS+BEZ"] == "subject he/she/it + verb is"
    assert [BROWN_TAGS.matching(typed)[0] for typed in ("plural noun", "vbd", "preposition")] == ["NNS", "VBD", "IN"]
    assert all(tag.startswith("N") for typed in ("n", "nn") for tag in BROWN_TAGS.matching(typed)[:2])


def test_corpus_and_split(corpus):
    sentences, parts = BROWN.sentences(), BROWN.splits()
    assert (len(sentences), sum(len(sentence.tokens) for sentence in sentences)) == (57_340, 1_161_192)
    assert {tag for sentence in sentences for tag in BROWN_TAGS.of(sentence)} == set(BROWN_TAGS.ids)
    assert [len(part) for part in vars(parts).values()] == [5_734, 5_734, 2_000, 43_872]
    assert len({sentence.number for part in vars(parts).values() for sentence in part}) == 57_340
    # Shipped weights and calibrations are only honest on exactly this split.
    assert digest([sentence.number for part in vars(parts).values() for sentence in part]) == "e656b5a4396ba20683d7"


def test_document_split_keeps_documents_whole(corpus):
    assert sum(len({sentence.document for sentence in part}) for part in vars(BROWN.splits("document")).values()) == 500


def test_masks_are_whole_words_and_scraps_are_left_out(corpus):
    test = BROWN.splits().test[:1_500]
    words, spans = list(examples.draw(WORD, test)), list(examples.draw(SPAN, test))
    assert all(e.answers[0].isalpha() and len(e.sentence.tokens) >= 4 and "Af" not in e.sentence.tokens for e in words)
    assert [e.query for e in words] == [e.query for e in examples.draw(POS, test)]
    lengths = [len(example.query.asked) for example in spans]
    assert [lengths.count(n) / len(lengths) for n in (1, 2, 3)] == pytest.approx([0.41, 0.33, 0.26], abs=0.04)


def test_a_wrong_corpus_is_refused(cli, tmp_path, write):
    with zipfile.ZipFile(tmp_path / "brown.zip", "w") as archive:
        archive.writestr("brown/ca01", "The/at end/nn")
    assert "wrong checksum" in cli.refuses("prepare", "--corpus", tmp_path / "brown.zip")
    assert "folder or a zip" in cli.refuses("prepare", "--corpus", write("notes.txt", "hello"))


def test_brown_is_sought_wherever_nltk_keeps_its_data():
    assert set(map(Path, nltk.data.path)) <= set(brown_sources._nltk_folders())


def test_a_tagged_file_is_read_as_nltk_reads_it(tmp_path, write, monkeypatch):
    file = write("ca01", "\n\n\tThe/at 1/2/cd cup/nn ./.\n\n \nA/at and/or/cc b/nn+bez \n\tNo/at* ./.\n")
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    sentences = TaggedCorpusReader(str(tmp_path), ["ca01"]).tagged_sents()
    expected = ["\t".join(["ca01", *map(" ".join, zip(*each, strict=True))]) for each in sentences]
    assert len(expected) == 3 and list(brown._parse({"ca01": file.read_bytes()})) == expected


def test_a_missing_corpus_says_what_to_copy_where(home, monkeypatch):
    monkeypatch.setattr(brown_sources, "_nltk_folders", list)
    monkeypatch.setattr(brown_sources, "_from_nltk", lambda scratch: None)
    monkeypatch.setattr(shutil, "which", lambda program: None)
    with pytest.raises(CpTuiError, match=str(home / "brown.zip")):
        BROWN.sentences()

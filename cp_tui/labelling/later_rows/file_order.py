"""A grown file is exported in its own order, although the study numbers new rows after the earlier ones."""

from dataclasses import replace

from cp_tui.formats.base import LabelledCorpus
from cp_tui.study.labelling import earlier_work
from cp_tui.study.storage.file import Study


def in_file_order(study: Study, labelled: LabelledCorpus) -> LabelledCorpus:
    order = earlier_work.file_order(study)
    if not order:
        return labelled
    pairs = list(labelled)
    documents = [pairs[number][0] for number in order]
    return replace(labelled, documents=lambda: documents, labels=[it for number in order for it in pairs[number][1]])

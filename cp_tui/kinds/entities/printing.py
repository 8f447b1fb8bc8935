"""The scores of a labelling's entities, for a terminal."""

from cp_tui.kinds.entities.scores import EntityScores, entity_scores
from cp_tui.labelling.certificate.people_in_words import with_interval
from cp_tui.labelling.scores.scoring import Scoring
from cp_tui.render.console import print_line, print_table
from cp_tui.render.formatting import Table
from cp_tui.study.labelling.progress import LabellingState


def print_entity_scores(found: EntityScores) -> None:
    rows = []
    for it in (*found.labels, found.overall):
        figures = ((it.precision, it.precision_interval), (it.recall, it.recall_interval), (it.f1, it.f1_interval))
        rows.append([it.label, f"{it.entities:,}", *(with_interval(*each).replace("0.", ".") for each in figures)])
    print_line(found.claim)
    print_table(Table("", ["Type", "Marked", "Precision", "Recall", "F1"], rows))


SCORING = Scoring(lambda study: entity_scores(LabellingState(study)), print_entity_scores)

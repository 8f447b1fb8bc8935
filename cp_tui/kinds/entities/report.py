"""The report of a labelling's entities."""

from cp_tui.kinds.entities.scores import EntityScores, TypeScores, entity_scores
from cp_tui.labelling.certificate.people_in_words import with_interval
from cp_tui.labelling.scores.scoring import Scoring
from cp_tui.render.report import Paragraph, Record, Report, Section, Table, with_ends
from cp_tui.study.labelling.progress import LabellingState


def entity_report(found: EntityScores) -> Report:
    types = [*found.labels, found.overall]
    table = Table("", ["Type", "Marked", "Precision", "Recall", "F1"], [_cells(each) for each in types])
    return Report(
        title="Results for each type of entity",
        sections=[Section(paragraphs=[Paragraph(found.claim)], tables=[table])],
        records=[_record(each) for each in types],
    )


def _cells(scores: TypeScores) -> list[str]:
    figures = [
        with_interval(scores.precision, scores.precision_interval),
        with_interval(scores.recall, scores.recall_interval),
        with_interval(scores.f1, scores.f1_interval),
    ]
    return [scores.label, f"{scores.entities:,}", *(figure.replace("0.", ".") for figure in figures)]


def _record(scores: TypeScores) -> Record:
    return {
        "label": scores.label,
        "entities": scores.entities,
        **with_ends("precision", scores.precision, scores.precision_interval),
        **with_ends("recall", scores.recall, scores.recall_interval),
        **with_ends("f1", scores.f1, scores.f1_interval),
    }


SCORING = Scoring(lambda study: entity_scores(LabellingState(study)), entity_report)

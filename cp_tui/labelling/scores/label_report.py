"""The report of a labelling's results for each label."""

from collections import Counter

from msgspec.structs import asdict

from cp_tui.labelling.results import LabellingStatus
from cp_tui.labelling.scores.results import LabelFigures, LabelResults, ScreeningCounts, SourceFigures
from cp_tui.labelling.status.report import agreement_tables, outcome
from cp_tui.render.formatting import share, share_with_interval, whole_share_with_interval
from cp_tui.render.report import (
    Axis,
    Paragraph,
    Plot,
    PlotPanel,
    Point,
    Record,
    Report,
    Section,
    Series,
    Table,
    Visibility,
    in_percent,
    with_ends,
)
from cp_tui.text.display import abridged

_MOST_IN_A_SQUARE, _WIDEST_HEADINGS, _MOST_CONFUSIONS = 8, 50, 10
_MOST_IN_BRIEF, _WIDEST_NAME_IN_BRIEF = 8, 25
_TITLES = {"export": "The exported labels", "file": "The labels that the file came with"}
_COLUMNS = (
    *("labels_of", "label", "counted"),
    *(name + end for name in ("share", "precision", "recall", "accuracy") for end in ("", "_low", "_high")),
)
_PRISMA = {
    "identified": "Records identified",
    "without_text": "Removed for having no text",
    "duplicates": "Duplicates removed",
    "not_read": "Marked as ineligible automatically, and not read",
    "screened": "Records screened",
    "excluded": "Records excluded",
    "undecided": "Records skipped or undecided",
    "included": "Reports sought for retrieval",
}


def label_report(results: LabelResults) -> Report:
    status = results.labelling
    return Report(
        title=f"Results for each label of {status.file}",
        verdict=_verdict(results),
        sections=[
            _in_brief(results),
            Section(paragraphs=[Paragraph(results.claim)], tables=_tables(results), shown=Visibility.IN_DETAIL),
            Section(plots=_plots(results), shown=Visibility.IN_DETAIL),
            _agreement(status),
            Section(heading="The certificate", paragraphs=[Paragraph(outcome(status))], shown=Visibility.IN_DETAIL),
        ],
        records=_records(results),
    )


def _sources(results: LabelResults) -> dict[str, SourceFigures]:
    sources: dict[str, SourceFigures] = {"export": results}
    if results.file:
        sources["file"] = results.file
    return sources


def _verdict(results: LabelResults) -> list[str]:
    status, sentences = results.labelling, []
    for source, found in _sources(results).items():
        accuracy = share_with_interval(found.accuracy, found.accuracy_interval)
        whose = _TITLES[source].lower()
        sentences.append(f"Estimated accuracy of {whose}, in percent: {accuracy}.")
    simulated = ", simulated ones among them" if status.simulated else ""
    sentences.append(f"That is agreement with this study's judgments{simulated}. Brackets hold 95% intervals.")
    sentences += results.cautions
    if results.provisional:
        sentences.append("The checking is not finished, so the export's figures will still change.")
    return sentences


def _in_brief(results: LabelResults) -> Section:
    """One table that fits a screen, however many labels there are and however long their names."""
    labels, lead = results.labels, ""
    if len(labels) > _MOST_IN_BRIEF:
        lead = f"The {_MOST_IN_BRIEF} commonest of the {len(labels):,} labels in the export:"
        labels = sorted(labels, key=lambda each: -each.counted)[:_MOST_IN_BRIEF]
    header = ["Label", "Given %", "True share %", "Precision %", "Recall %"]
    tables = [Table("", header, [_brief_row(each, results.units) for each in labels], lead=lead)]
    if results.prisma:
        tables.append(_screening(results.prisma))
    rest = "--details or --html adds every label, confusions, plots and the certificate."
    return Section(tables=tables, notes=[rest], shown=Visibility.IN_BRIEF)


def _brief_row(it: LabelFigures, units: int) -> list[str]:
    return [
        abridged(it.label, _WIDEST_NAME_IN_BRIEF),
        share(it.counted / units),
        share_with_interval(it.share, it.share_interval),
        whole_share_with_interval(it.precision, it.precision_interval),
        whole_share_with_interval(it.recall, it.recall_interval),
    ]


def _tables(results: LabelResults) -> list[Table]:
    unit = results.labelling.unit
    tables = []
    for source, found in _sources(results).items():
        tables.append(_by_label(_TITLES[source], found, unit))
        tables += _confusions(found, unit)
    if results.prisma:
        tables.append(_screening(results.prisma))
    return tables


def _by_label(title: str, found: SourceFigures, unit: str) -> Table:
    rows = [
        [
            it.label,
            share(it.counted / found.units),
            share_with_interval(it.share, it.share_interval),
            share_with_interval(it.precision, it.precision_interval),
            share_with_interval(it.recall, it.recall_interval),
        ]
        for it in found.labels
    ]
    accuracy = share_with_interval(found.accuracy, found.accuracy_interval)
    lead = f"Estimated accuracy on {found.units:,} {unit}s, in percent: {accuracy}."
    return Table(title, ["Label", "Given %", "True share %", "Precision %", "Recall %"], rows, lead=lead)


def _confusions(found: SourceFigures, unit: str) -> list[Table]:
    """A square of all the labels if it fits, and otherwise the commonest confusions, if there are any."""
    if not found.confusion:
        return []
    names = [it.label for it in found.labels]
    counts = Counter({(it.given, it.true): it.units for it in found.confusion})
    if len(names) <= _MOST_IN_A_SQUARE and sum(map(len, names)) <= _WIDEST_HEADINGS:
        rows = [[given, *(f"{counts[given, true]:,}" for true in names)] for given in names]
        lead = f"Estimated {unit}s by the label given, with a column for each true one:"
        return [Table("", ["Given", *names], rows, lead=lead)]
    wrong = [[given, true, f"{count:,}"] for (given, true), count in counts.most_common() if given != true]
    if not wrong:
        return []
    header = ["Given", "True", f"{unit.capitalize()}s"]
    return [Table("", header, wrong[:_MOST_CONFUSIONS], text_columns=2, lead="The commonest confusions, as estimated:")]


def _screening(counts: ScreeningCounts) -> Table:
    rows = [[words, f"{getattr(counts, name):,}"] for name, words in _PRISMA.items()]
    return Table("Counts for a PRISMA diagram", ["Stage", "Records"], rows)


def _plots(results: LabelResults) -> list[Plot]:
    if not results.labels:
        return []
    labels = Axis(categories=[it.label for it in results.labels])
    shares = [Series("estimate", "estimated", _points(results, "share"))]
    precisions, recalls = [], []
    for source, found in _sources(results).items():
        given = [Point(100 * it.counted / found.units, row) for row, it in enumerate(found.labels)]
        shares.append(Series(source, f"as the {source} has it", given))
        precisions.append(Series(source, f"the {source}", _points(found, "precision")))
        recalls.append(Series(source, f"the {source}", _points(found, "recall")))

    def panel(figure: str, series: list[Series]) -> PlotPanel:
        return PlotPanel(figure, Axis(f"{figure} %, with 95% interval"), labels, series)

    return [
        Plot("Shares", [panel("Share", shares)]),
        Plot("Precision and recall", [panel("Precision", precisions), panel("Recall", recalls)]),
    ]


def _points(found: SourceFigures, figure: str) -> list[Point]:
    points = []
    for row, label in enumerate(found.labels):
        value, interval = getattr(label, figure), getattr(label, f"{figure}_interval")
        if value is not None:
            points.append(Point(100 * value, row, in_percent(interval)))
    return points


def _agreement(status: LabellingStatus) -> Section:
    if not status.agreement:
        lacking = Paragraph("Agreement between people was not measured.")
        return Section(heading="Agreement", paragraphs=[lacking], shown=Visibility.IN_DETAIL)
    tables = [table for table in agreement_tables(status.agreement, status.unit) if table.rows or table.lead]
    return Section(heading="Agreement", tables=tables, shown=Visibility.IN_DETAIL)


def _records(results: LabelResults) -> list[Record]:
    """The record with no label has the accuracy of whole answers. Any counts for PRISMA follow the labels."""
    records: list[Record] = []
    for source, found in _sources(results).items():
        for it in found.labels:
            record: Record = {"labels_of": source, "label": it.label, "counted": it.counted}
            record |= with_ends("share", it.share, it.share_interval)
            record |= with_ends("precision", it.precision, it.precision_interval)
            record |= with_ends("recall", it.recall, it.recall_interval)
            records.append(record)
        accuracy = with_ends("accuracy", found.accuracy, found.accuracy_interval)
        records.append({"labels_of": source, "counted": found.units, **accuracy})
    if results.prisma:
        for stage, count in asdict(results.prisma).items():
            records.append({"labels_of": "prisma", "label": stage, "counted": count})
    simulated = str(results.labelling.simulated > 0)
    return [{**dict.fromkeys(_COLUMNS), **record, "simulated": simulated} for record in records]

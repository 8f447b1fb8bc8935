"""A labelling's results for each label, as tables."""

from collections import Counter

from cp_tui.labelling.scores.results import LabelResults, SourceFigures
from cp_tui.render.console import print_line, print_table
from cp_tui.render.formatting import Table, share, share_with_interval

_MOST_IN_A_SQUARE, _WIDEST_HEADINGS, _MOST_CONFUSIONS = 8, 50, 10
_PRISMA = {
    "identified": "Records identified",
    "without_text": "Removed for having no text",
    "duplicates": "Duplicates removed",
    "not_read": "Marked as ineligible automatically, and not read",
    "screened": "Records screened",
    "excluded": "Records excluded",
    "undecided": "Records skipped or undecided",
    "included": "Records included",
}


def sources(results: LabelResults) -> dict[str, SourceFigures]:
    return {"export": results} | ({"file": results.file} if results.file else {})


def _accuracy(found: SourceFigures, unit: str) -> str:
    return (
        f"Estimated accuracy on {found.units:,} {unit}s, in percent: "
        f"{share_with_interval(found.accuracy, found.accuracy_interval)}."
    )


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
    return Table(
        title, ["Label", "Given %", "True share %", "Precision %", "Recall %"], rows, lead=_accuracy(found, unit)
    )


def _confusion(found: SourceFigures, unit: str) -> Table:
    names, counts = (
        [it.label for it in found.labels],
        Counter({(it.given, it.true): it.units for it in found.confusion}),
    )
    if len(names) <= _MOST_IN_A_SQUARE and sum(map(len, names)) <= _WIDEST_HEADINGS:
        rows = [[given, *(f"{counts[given, true]:,}" for true in names)] for given in names]
        return Table(
            "", ["Given", *names], rows, lead=f"Estimated {unit}s by the label given, with a column for each true one:"
        )
    wrong = [[given, true, f"{count:,}"] for (given, true), count in counts.most_common() if given != true]
    return Table(
        "",
        ["Given", "True", f"{unit.capitalize()}s"],
        wrong[:_MOST_CONFUSIONS],
        2,
        lead="The commonest confusions, as estimated:",
    )


def tables(results: LabelResults) -> list[Table]:
    found, unit = [], results.labelling.unit
    for name, figures in sources(results).items():
        found.append(
            _by_label(
                "The exported labels" if name == "export" else "The labels that the file came with", figures, unit
            )
        )
        found += [_confusion(figures, unit)] if figures.confusion else []
    if results.prisma:
        rows = [[words, f"{getattr(results.prisma, name):,}"] for name, words in _PRISMA.items()]
        found.append(Table("Counts for a PRISMA diagram", ["Stage", "Records"], rows))
    return found


def print_results(results: LabelResults) -> None:
    print_line(results.claim)
    for caution in results.cautions:
        print_line(caution, "bold")
    if results.provisional:
        print_line("The checking is not finished, so the export's figures will still change.", "bold")
    for table in tables(results):
        if table.rows:
            print_table(table)
        else:
            print_line(table.lead if table.title else "")

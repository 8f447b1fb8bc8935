"""A labelling's results for each label as a file: HTML, CSV or LaTeX."""

import csv
import io
from pathlib import Path

from msgspec.structs import asdict

from cp_tui.labelling.scores import label_tables
from cp_tui.labelling.scores.results import LabelResults, SourceFigures
from cp_tui.labelling.status import printing as corpus_status
from cp_tui.render import latex
from cp_tui.render.files import save, spreadsheet_cell, template

_FIGURES = ("share", "precision", "recall")


def write(kind: str, results: LabelResults, file: Path) -> None:
    if kind == "latex":
        save(latex.tables(label_tables.tables(results), [results.claim, *results.cautions]), file)
    else:
        save(_html(results) if kind == "html" else _csv(results), file)


def _csv(results: LabelResults) -> str:
    """The row with no label has the accuracy of whole answers. Any counts for PRISMA follow the labels."""
    text, names = io.StringIO(), [name + end for name in (*_FIGURES, "accuracy") for end in ("", "_low", "_high")]
    writer, rows = csv.DictWriter(text, ["labels_of", "label", "counted", *names, "simulated"]), list[dict]()
    for source, found in label_tables.sources(results).items():
        for it in found.labels:
            own = {"labels_of": source, "label": spreadsheet_cell(it.label), "counted": it.counted}
            rows.append(own | {key: cell for name in _FIGURES for key, cell in _with_ends(it, name).items()})
        rows.append({"labels_of": source, "counted": found.units} | _with_ends(found, "accuracy"))
    if results.prisma:
        rows += [{"labels_of": "prisma", "label": name, "counted": it} for name, it in asdict(results.prisma).items()]
    writer.writeheader()
    writer.writerows(row | {"simulated": results.labelling.simulated > 0} for row in rows)
    return text.getvalue()


def _with_ends(figures: object, name: str) -> dict[str, float | None]:
    low, high = getattr(figures, f"{name}_interval") or (None, None)
    return {name: getattr(figures, name), f"{name}_low": low, f"{name}_high": high}


def _plot(sources: dict[str, SourceFigures], name: str) -> str:
    from cp_tui.labelling.scores.label_plot import of_labels

    series = {
        f"the {source}": [(it.label, getattr(it, name), getattr(it, f"{name}_interval")) for it in found.labels]
        for source, found in sources.items()
    }
    if name == "share":
        counts = {
            f"as the {source} has it": [(it.label, it.counted / found.units, None) for it in found.labels]
            for source, found in sources.items()
        }
        series = {"estimated": series["the export"]} | counts
    return of_labels(series, f"{name.capitalize()} (%), with 95% interval")


def _html(results: LabelResults) -> str:
    sources, status = label_tables.sources(results), results.labelling
    return template(Path(__file__).with_name("labels.html")).render(
        results=results,
        tables=label_tables.tables(results),
        plots={name.capitalize(): _plot(sources, name) for name in _FIGURES if results.labels},
        agreement=corpus_status.agreement_tables(status.agreement, status.unit) if status.agreement else None,
        outcome=corpus_status.outcome(status),
    )

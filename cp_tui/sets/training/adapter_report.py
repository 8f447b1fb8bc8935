"""The report of `train adapter`."""

from cp_tui.figures import SetFigures
from cp_tui.render import formatting
from cp_tui.render.report import Report, Section, Table
from cp_tui.sets.training.adapter_results import Adaptation, BesideParents, Outcome, Parent
from cp_tui.text.display import counted, model_title


def adaptation_report(result: Adaptation) -> Report:
    compared = result.comparison
    notes = [*result.notes, *compared.notes]
    if compared.helped:
        notes.append(
            f"To use it, run `cp-tui recalibrate --task {result.task} --target {compared.target}`, "
            f"and give `fill` that target and `--models {result.model}`."
        )
    return Report(
        title=f"An adapter for {result.task}, from {counted(result.training_items, 'judged item')}",
        verdict=_verdict(compared),
        sections=[Section(tables=[_table(result)] if compared.test_items else [], notes=notes)],
    )


def _those(compared: BesideParents, outcome: Outcome) -> str:
    return " and ".join(f"{model_title(each.model)}'s" for each in compared.parents if each.outcome == outcome)


def _verdict(compared: BesideParents) -> list[str]:
    smaller, larger, unclear = _those(compared, "smaller"), _those(compared, "larger"), _those(compared, "unclear")
    if compared.more_items_for_a_verdict:
        more = counted(compared.more_items_for_a_verdict, "more item")
        sentences = [f"Too few items remain to tell whether the adapter helped. Judge about {more}, and train again."]
    elif compared.helped:
        sentences = [f"The adapter helped: for the same promise, its sets are smaller than {smaller}."]
    elif larger:
        sentences = [f"The adapter did not help: for the same promise, its sets are larger than {larger}."]
    else:
        sentences = [f"The adapter did not clearly help: these items cannot tell its sets' size from {unclear}."]
    if smaller and not compared.helped:
        sentences.append(f"They are smaller than {smaller}.")
    if compared.provisional:
        sentences.append("These figures are provisional until the round is finished.")
    return sentences


def _cells(name: str, figures: SetFigures) -> list[str]:
    size = "everything" if figures.everything else formatting.size(figures.mean_size)
    return [model_title(name), size, formatting.median_size(figures.median_size), formatting.coverage(figures)]


def _change(parent: Parent) -> str:
    if parent.difference is None or not parent.difference_interval:
        return "-"
    widest = max(map(abs, parent.difference_interval))
    change, low, high = (formatting.size(each, widest) for each in (parent.difference, *parent.difference_interval))
    return f"{change} ({low} to {high})"


def _table(result: Adaptation) -> Table:
    compared = result.comparison
    rows = [[*_cells(parent.model, parent.figures), _change(parent)] for parent in compared.parents]
    rows.append([*_cells(result.model, compared.adapter), ""])
    header = ["Model", "Mean\nsize", "Median", "Covered %", "Adapter's mean,\nless this one"]
    if compared.more_items_for_a_verdict:
        header, rows = header[:-1], [row[:-1] for row in rows]
    remaining = f"{counted(compared.calibration_items, 'other item')}, and tested on {compared.test_items:,} more"
    remark = f"All were calibrated on the same {remaining}. Brackets hold 95% intervals."
    return Table("", header, rows, lead=f"The promise: {compared.promise}", remarks=[remark])

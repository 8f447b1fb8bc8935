"""The state of a corpus's labelling, for a terminal."""

from cp_tui.evaluation.results.corpus_status import Labeller, LabellingStatus
from cp_tui.reports.console import print_line, print_table
from cp_tui.reports.formatting import Table
from cp_tui.text.display import counted, duration


def outcome(status: LabellingStatus) -> str:
    """The certificate, or what stands between here and it."""
    if status.certificate:
        again = (
            f" (In `cp-tui annotate`, Enter reopens the skipped {status.unit}s.)" if status.certificate.skipped else ""
        )
        return f"Certified. {status.certificate.text}{again}"
    left = ("" if status.remaining_is_exact else "about ") + counted(status.remaining, status.unit)
    return (
        f"Not certified yet. The stage is {status.stage}, with {left} left for a bound of {100 * status.error:.10g}%: "
        f"about {duration(status.minutes)} for one person."
    )


def print_status(status: LabellingStatus) -> None:
    simulated = f", {status.simulated:,} of them simulated" if status.simulated else ""
    task = f"audit of {status.task}" if status.check else status.task
    print_line(
        f"{status.file} ({task}): {counted(status.units, status.unit)}, {status.judged:,} judged{simulated}", "bold"
    )
    if status.annotators:
        header = ["Annotator", "Labelled", "Skipped", "Median s"]
        print_table(Table("", header, [_cells(labeller) for labeller in status.annotators]))
        print_line()
    if status.conflicts:
        differing = counted(status.conflicts, status.unit)
        print_line(f"Annotators differ on {differing}, where a person's latest label stands until it is reviewed.")
    if status.to_review:
        print_line(f"`cp-tui review` has {counted(status.to_review, status.unit)} to settle.")
    print_line(outcome(status))


def _cells(labeller: Labeller) -> list[str]:
    pace = "-" if labeller.median_seconds is None else f"{labeller.median_seconds:.1f}"
    return [labeller.name, f"{labeller.labelled:,}", f"{labeller.skipped:,}", pace]

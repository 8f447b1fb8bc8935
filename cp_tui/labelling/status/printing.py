"""The state of a corpus's labelling, for a terminal."""

from dataclasses import replace

from cp_tui.labelling.certificate.people_in_words import figures, with_interval
from cp_tui.labelling.results import AgreementFigures, CorpusAgreement, Labeller, LabellingStatus
from cp_tui.render.console import print_line, print_table
from cp_tui.render.formatting import Table
from cp_tui.study.labelling.progress import USUAL_SECONDS
from cp_tui.tables.understanding import listed
from cp_tui.text.display import counted, duration

_MOST_ROWS = 10


def outcome(status: LabellingStatus) -> str:
    """The certificate, or what stands between here and it."""
    if status.certificate and status.certified:
        return f"Certified. {status.certificate.text}"
    if status.certificate:
        if not status.certificate.skipped:
            return f"Not certified. {status.certificate.text} (`cp-tui label` with --again makes a new attempt.)"
        how = "press Enter on the last page of `cp-tui annotate`" if status.overlap == 1 else "run `cp-tui review`"
        return f"Not certified. {status.certificate.text} (To label the skipped {status.unit}s, {how}.)"
    least, most = status.remaining_range
    left = counted(status.remaining, "answer")
    probably = f" (probably {least:,} to {most:,})" if least < most else ""
    left = left if status.remaining_is_exact else f"about {left}{probably}"
    is_timed = any(each.median_seconds for each in status.annotators)
    pace = "" if is_timed else f", if an answer takes {USUAL_SECONDS:g} seconds"
    withdrawn = (
        f" The earlier sample is withdrawn with any certificate, because {status.withdrawn}."
        if status.withdrawn
        else ""
    )
    return (
        f"Not certified yet.{withdrawn} The stage is {status.stage}, with {left} left for {status.goal}: "
        f"about {duration(status.minutes)} of one person's time{pace}."
    )


def print_status(status: LabellingStatus) -> None:
    simulated = f", {status.simulated:,} of them simulated" if status.simulated else ""
    terms = f"audit of {status.task}" if status.check else status.task
    if status.overlap > 1:
        terms += ", two opinions"
    if status.attempt > 1:
        terms += f", attempt {status.attempt}"
    answers = f", in {counted(status.opinions, 'answer')}" if status.opinions != status.judged else ""
    judged = f"{status.judged:,} judged{simulated}{answers}"
    print_line(f"{status.file} ({terms}): {counted(status.units, status.unit)}, {judged}", "bold")
    if status.find:
        print_line(f"Rows found with the label '{status.find}': {status.found:,}.")
    if status.could_vanish and not status.certificate:
        print_line(f"These have no more {status.unit}s than the bound allows errors: {listed(status.could_vanish)}.")
    if status.tuned_on and not status.certificate:
        print_line(
            f"An encoder that was fine-tuned on {status.tuned_on:,} answers is in use, since it did better on others."
        )
    elif status.tunings and not status.tuned_on:
        print_line("The encoder has been fine-tuned, but that is not in use, since it has not been seen to do better.")
    if status.rows_without_text:
        print_line(f"Rows with no text, which are left out: {status.rows_without_text:,}.")
    if status.unread:
        print_line("The model has not read all of the table yet. It goes on whenever `cp-tui annotate` is open.")
    if status.annotators:
        _print(["Annotator", "Labelled", "Skipped", "Median s"], [_cells(each) for each in status.annotators])
        print_line()
    if status.agreement:
        _print_agreement(status.agreement, status.unit)
    if status.conflicts and status.overlap == 1:
        print_line(f"Annotators differ on {counted(status.conflicts, status.unit)}.")
    for sentence in status.awaited:
        print_line(sentence)
    if status.to_review:
        optional = ", although the certificate does not depend on that" if status.certified else ""
        print_line(f"`cp-tui review` has {counted(status.to_review, status.unit)} to settle{optional}.")
    print_line(outcome(status))


def _print(header: list[str], rows: list[list[str]]) -> None:
    print_table(Table("", header, rows))


def _cells(labeller: Labeller) -> list[str]:
    pace = "-" if labeller.median_seconds is None else f"{labeller.median_seconds:.1f}"
    return [labeller.name, f"{labeller.labelled:,}", f"{labeller.skipped:,}", pace]


def _coefficients(found: AgreementFigures) -> list[str]:
    both = ((found.alpha, found.alpha_interval), (found.kappa, found.kappa_interval))
    return [f"{found.observed:.0%}", *(with_interval(*each).replace("0.", ".") for each in both)]


def agreement_tables(found: CorpusAgreement, unit: str, most: int | None = None) -> list[Table]:
    """The first has the figures for all answers as its lead. `most` keeps the labels on which people differ most."""
    parts = {"the pilot": found.in_pilot, "the sample": found.n - found.in_pilot}
    source = " and ".join(f"{count:,} from {name}" for name, count in parts.items() if count)
    lead = f"On {counted(found.n, f'random {unit}')} ({source}), {figures(found)}. The intervals are 95% ones."
    columns, labels = ["Agree", "Alpha", "Kappa"], sorted(found.labels, key=lambda each: each.observed)[:most]
    pairs = [[", ".join(each.annotators), f"{each.n:,}", *_coefficients(each)] for each in found.pairs]
    by_label = [[each.label, f"{each.answers:,}", *_coefficients(each)] for each in labels]
    return [
        Table("", ["Pair", f"{unit.capitalize()}s", *columns], pairs, lead=lead),
        Table("", ["Label", "Given", *columns], by_label),
    ]


def _print_agreement(found: CorpusAgreement, unit: str) -> None:
    of_pairs, of_labels = agreement_tables(found, unit, _MOST_ROWS)
    print_line(of_pairs.lead)
    if len(found.pairs) > 1:
        print_table(replace(of_pairs, lead=""))
    if found.labels:
        print_table(replace(of_labels, lead=""))
    print_line()
    if len(found.labels) > _MOST_ROWS:
        print_line(f"Those are the {_MOST_ROWS} labels on which people differ most often, and --json has them all.")
    if found.confusions:
        pairs = (f"{' or '.join(each.labels)} ({each.units:,})" for each in found.confusions[:5])
        print_line(f"The commonest confusions: {'; '.join(pairs)}.")
    if any(each.differing for each in found.differences):
        people = (f"{each.annotator} on {each.differing:,} of {each.n:,}" for each in found.differences)
        print_line(f"Who differs from the settled answers, the most first: {'; '.join(people)}.")
    print_line()

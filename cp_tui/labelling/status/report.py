"""The state of a corpus's labelling, as a report."""

from dataclasses import replace

from cp_tui.labelling.certificate.people_in_words import figures, with_interval
from cp_tui.labelling.results import AgreementFigures, CorpusAgreement, LabellingStatus
from cp_tui.labelling.status import prices
from cp_tui.render.formatting import seconds
from cp_tui.render.report import Paragraph, Report, Section, Table
from cp_tui.study.labelling.progress import USUAL_SECONDS
from cp_tui.tables.understanding import listed
from cp_tui.text.display import counted, duration

_MOST_ROWS = 10


def outcome(status: LabellingStatus, in_full: bool = True) -> str:
    """The certificate, or what stands between here and it. Unless `in_full`, its claim stands for a certificate."""
    found = status.certificate
    if found:
        text = found.text if in_full else f"{found.claim} `cp-tui status` prints the whole certificate."
        if status.certified:
            return f"Certified. {text}"
        if not found.skipped:
            return f"Not certified. {text} (`cp-tui label` with --again makes a new attempt.)"
        how = "press Enter on the last page of `cp-tui annotate`" if status.overlap == 1 else "run `cp-tui review`"
        return f"Not certified. {text} (To label the skipped {status.unit}s, {how}.)"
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


def title(status: LabellingStatus) -> str:
    simulated = f", {status.simulated:,} of them simulated" if status.simulated else ""
    terms = f"audit of {status.task}" if status.check else status.task
    if status.overlap > 1:
        terms += ", two opinions"
    if status.attempt > 1:
        terms += f", attempt {status.attempt}"
    answers = f", in {counted(status.opinions, 'answer')}" if status.opinions != status.judged else ""
    judged = f"{status.judged:,} judged{simulated}{answers}"
    return f"{status.file} ({terms}): {counted(status.units, status.unit)}, {judged}"


def labelling_report(status: LabellingStatus, in_full: bool = True) -> Report:
    sections = [Section(paragraphs=_paragraphs(_facts(status)), tables=_people(status))]
    if status.agreement:
        sections += agreement_sections(status.agreement, status.unit)
    sections.append(Section(paragraphs=_paragraphs([*what_is_awaited(status), outcome(status, in_full)])))
    return Report(title=title(status), sections=[*sections, price_section(status)])


def price_section(status: LabellingStatus) -> Section:
    tables, advice = prices.price_tables(status.work_ahead, status.error), prices.advice(status.work_ahead)
    if tables:
        return Section(tables=[replace(each, remarks=advice) for each in tables])
    return Section(paragraphs=_paragraphs(advice))


def _paragraphs(sentences: list[str]) -> list[Paragraph]:
    return list(map(Paragraph, sentences))


def _facts(status: LabellingStatus) -> list[str]:
    facts = []
    working = [each.name for each in status.annotators if each.working_now]
    if working:
        facts.append(f"Working now: {', '.join(working)}.")
    if status.found is not None:
        facts.append(f"Rows found with the label '{status.find}': {status.found:,}.")
    if status.could_vanish and not status.certificate:
        facts.append(f"These have no more {status.unit}s than the bound allows errors: {listed(status.could_vanish)}.")
    if status.tuned_on and not status.certificate:
        facts.append(
            f"An encoder that was fine-tuned on {status.tuned_on:,} answers is in use, since it did better on others."
        )
    elif status.tunings and not status.tuned_on:
        facts.append(
            "The encoder has been fine-tuned, but that is not in use, since it has not been seen to do better."
        )
    if status.kept and not status.certificate:
        facts.append(f"Answers that were kept from a file: {status.kept:,}.")
    if status.rows_without_text:
        facts.append(f"Rows with no text, which are left out: {status.rows_without_text:,}.")
    if status.unread:
        facts.append("The model has not read all of the table yet. It goes on whenever `cp-tui annotate` is open.")
    return facts


def _people(status: LabellingStatus) -> list[Table]:
    rows = [[it.name, f"{it.labelled:,}", f"{it.skipped:,}", seconds(it.median_seconds)] for it in status.annotators]
    return [Table("", ["Annotator", "Answered", "Skipped", "Median s"], rows)] if rows else []


def what_is_awaited(status: LabellingStatus) -> list[str]:
    sentences = []
    if status.conflicts and status.overlap == 1:
        sentences.append(f"Annotators differ on {counted(status.conflicts, status.unit)}.")
    sentences += status.awaited
    if status.to_review:
        optional = ", although the certificate does not depend on that" if status.certified else ""
        sentences.append(f"`cp-tui review` has {counted(status.to_review, status.unit)} to settle{optional}.")
    return sentences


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


def agreement_sections(found: CorpusAgreement, unit: str) -> list[Section]:
    of_pairs, of_labels = agreement_tables(found, unit, _MOST_ROWS)
    tables = [replace(of_pairs, lead="")] if len(found.pairs) > 1 else []
    if found.labels:
        tables.append(of_labels)
    remarks = []
    if len(found.labels) > _MOST_ROWS:
        remarks.append(f"Those are the {_MOST_ROWS} labels on which people differ most often, and --json has them all.")
    if found.confusions:
        pairs = (f"{' or '.join(each.labels)} ({each.units:,})" for each in found.confusions[:5])
        remarks.append(f"The commonest confusions: {'; '.join(pairs)}.")
    if any(each.differing for each in found.differences):
        people = (f"{each.annotator} on {each.differing:,} of {each.n:,}" for each in found.differences)
        remarks.append(f"Who differs from the settled answers, the most first: {'; '.join(people)}.")
    return [Section(paragraphs=[Paragraph(of_pairs.lead)], tables=tables), Section(paragraphs=_paragraphs(remarks))]

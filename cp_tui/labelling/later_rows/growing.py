"""Adding a grown file's new rows to a labelling, in one transaction, once the models have read the whole file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cp_tui.errors import CpTuiError
from cp_tui.labelling import terms
from cp_tui.labelling.certificate.certificate import as_an_earlier_one
from cp_tui.labelling.planning.planner import Planner
from cp_tui.labelling.reading import first_reading
from cp_tui.labelling.reading.job import ToRead
from cp_tui.notices import say
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.study.answering import label_lists
from cp_tui.study.labelling import corpus, earlier_work, steps, waiting
from cp_tui.study.labelling.corpus import Block, Labelling
from cp_tui.study.labelling.earlier_work import Arrival
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.storage import backups
from cp_tui.study.storage.file import Study
from cp_tui.text.display import counted


def grow(
    study: Study,
    present: Labelling,
    grown: Labelling,
    blocks: Sequence[Block],
    file_order: Sequence[int],
    models: Sequence[str],
) -> None:
    """`blocks` hold the present corpus's documents in their order, and then the new ones."""
    if study.refusal:
        raise study.refusal
    _require_another_attempt(study)
    grown = replace(grown, first_ids=present.label_ids)
    job = ToRead(study, Catalog.from_environment(), grown, _same_models(study, present, models), blocks)
    repeats = {it: first for it, first in corpus.repeats_among(job.documents(), grown).items() if it >= present.units}
    features, fingerprints, _ = grown.kind.read(job)
    grown = replace(grown, taggers=fingerprints)
    packed = first_reading.packed(job, first_reading.knowing_the_file(features, grown))
    can_be_tuned = terms.can_be_tuned(grown, job.documents())

    backup = backups.back_up_before_change(study.path)
    with study.writing():
        now = corpus.require(study)
        if (now.uid, now.task, now.show) != (present.uid, present.task, present.show):
            raise CpTuiError("The study's corpus or labels changed meanwhile. Nothing was added.", "Run this again.")
        waiting.bring_up_to_date(study)
        before = LabellingState(study)
        arrival = Arrival(present.uid, present.units, as_an_earlier_one(before))
        grown = replace(grown, grown_at=study.stamp("batches", "created_at"))
        attempt = steps.next_attempt(study) if before.freeze else now.attempt
        earlier_work.add_arrival(study, arrival, file_order, grown.grown_at)
        earlier_work.replace_corpus(study, grown, packed)
        corpus.set_terms(study, replace(now, attempt=attempt, tune=now.tune and can_be_tuned))
        corpus.set_repeats(study, before.repeats | repeats)
        attempts = len(steps.attempts(study))

    say(_what_is_new(present, grown, len(repeats)))
    say(_what_follows(before, arrival, attempts))
    say(f"The study as it was is kept in {backup}.")
    Planner(study).plan_again()


def _require_another_attempt(study: Study) -> None:
    if len(steps.attempts(study)) < terms.MOST_ATTEMPTS:
        return
    state = LabellingState(study)
    if state.freeze and not as_an_earlier_one(state):
        raise CpTuiError(
            f"After {terms.MOST_ATTEMPTS} attempts, another would be likelier to fail than to hold.",
            "Finish this one, and then add the new rows.",
        )


def _same_models(study: Study, present: Labelling, named: Sequence[str]) -> list[str]:
    """The study has only the name of an older study's file, so --models may say where that is now."""
    paths = {Path(name).name: name for name in named}
    encoder, found = study.settings.encoder, []
    for name in present.taggers:
        if label_lists.names_a_study(name):
            places = (Path(paths.get(Path(name).name, name)), study.path.parent / name)
            older = next((str(place) for place in places if place.is_file()), None)
            if older:
                found.append(older)
            else:
                say(f"{name} is not here, so the model now learns from this study's answers alone.")
        elif present.kind.has_an_encoder and Path(encoder).is_dir():
            found.append(encoder)
        else:
            found.append(paths.get(Path(name).name, name))
    return [encoder] if present.kind.has_an_encoder and not found else found


def _what_is_new(present: Labelling, grown: Labelling, repeats: int) -> str:
    new = counted(grown.units - present.units, f"new {grown.noun}")
    added = f"Added {new} to the study's {present.units:,}, and kept every answer."
    if not repeats:
        return added
    return f"{added} New {grown.noun}s that repeat an earlier one, and share its {grown.kind.noun}: {repeats:,}."


def _what_follows(before: LabellingState, arrival: Arrival, attempts: int) -> str:
    if not before.freeze:
        return "No sample has been drawn in this attempt, so they simply join the others."
    again = f"The whole file gets a new sample, with a confidence of {steps.confidence_after(attempts + 1):.0%}."
    if arrival.certificate:
        return f"The certificate was for the earlier {before.labelling.noun}s, and the next one will name it. {again}"
    if before.freeze.allowed == steps.NO_SAMPLE:
        return again
    return f"People had not taken the earlier sample to a certificate, so it counts as an attempt. {again}"

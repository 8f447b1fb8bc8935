"""`recalibrate`: turning judgments into a new calibration, and showing what that changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from msgspec.structs import asdict

from cp_tui import levels
from cp_tui.conformal.groups import DIFFICULTY, FIFTHS, PLACE
from cp_tui.errors import CpTuiError
from cp_tui.guarantees import ACCEPTABLE, ORIGINAL, Guarantee
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.requests import TaskRequest, back_up_first
from cp_tui.sets import scoring
from cp_tui.sets.comparing import cautions
from cp_tui.sets.comparing.comparison import main_level
from cp_tui.sets.evaluation import chance, grouping, groups, sources, stored_calibrations, study_cases
from cp_tui.sets.evaluation.caveats import about_documents, caveats
from cp_tui.sets.evaluation.criteria import accepted_share, mean, set_figures
from cp_tui.sets.evaluation.evaluator import Evaluation, evaluate
from cp_tui.sets.evaluation.sources import Evidence
from cp_tui.sets.recalibrating import notes
from cp_tui.sets.recalibrating.results import CalibrationChange, Earlier, HeldOut, Recalibration
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.rounds import calibrations, rounds
from cp_tui.study.rounds.calibrations import FROM_STUDY, RestsOn, Version
from cp_tui.study.rounds.enough import items_for_a_first_calibration
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.models import StudyModel
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.text.display import counted


@dataclass(frozen=True, kw_only=True)
class RecalibrateRequest(TaskRequest):
    guarantee: Guarantee = ACCEPTABLE
    source: str | None = None
    wanted: Sequence[Fraction] = ()  # the confidence levels to report
    group: str | None = None
    dry_run: bool = False
    since_brown: bool = False


def recalibrate(request: RecalibrateRequest) -> Recalibration:
    with request.open() as study:
        if not request.dry_run:
            back_up_first(study)
        return _recalibrate(study, Catalog.from_environment(), request.task_in(study), request)


def _recalibrate(study: Study, catalog: Catalog, task: Task, request: RecalibrateRequest) -> Recalibration:
    by = request.group or ""
    task.require_a_grouping(by)
    snapshot, guarantee, wanted = scoring.scored_snapshot(study, catalog, task), request.guarantee, request.wanted
    source, store = sources.source_named(snapshot, request.source) if request.source else None, not request.dry_run
    evidence = sources.choose(snapshot, guarantee, source)
    behind = {model.uid: _behind_the_threshold(catalog, evidence, model, by) for model in snapshot.models}
    behind_any = set().union(*behind.values())
    used = [(item, given) for item, given in evidence.judged if item.uid in behind_any]
    _require_enough(study, evidence, used, min(wanted, default=task.confidence), by)
    numbers = {item.uid: number for number, (item, _) in enumerate(used)}
    shown = sorted(set(wanted)) or levels.around(task.confidence)
    main = main_level(task, shown)
    before = _earlier_version(study, task, request.since_brown)
    held_out = {item.uid for item in snapshot.items if item.role == "test"}
    unseen = [item for item in snapshot.items if item.uid in snapshot.unfinished or not item.counts]
    in_rounds = {uid for each in rounds.of_task(study, task) for uid in each.models}
    fitted, rows, reasons, each_group, small_groups = {}, [], [], [], []
    untested: set[Fraction] = set()
    for model in snapshot.models:
        own_cases = study_cases.cases(evidence.for_model(model), model)
        divided = grouping.for_a_study(study, catalog, evidence, model, by)
        chosen = [case for case in own_cases if case.item.uid in behind[model.uid]]
        fitted[model.uid] = whole = study_cases.calibrate_for_storing(chosen, guarantee.excluding, divided, numbers)
        # No threshold is measured on its own items, so all figures come from the split.
        cases = [case for case in own_cases if case.item.uid not in snapshot.seen_by_any_model]
        tested = study_cases.in_groups(study_cases.held_out(cases), divided)
        new = study_cases.calibrate(cases, guarantee.excluding, grouping=divided)
        old = None
        if before and model.uid in before.models:
            left_out = held_out.union(snapshot.seen_by_any_model)  # as for `new`, so that only judgments differ
            old = stored_calibrations.refitted_without(study, before, model.uid, left_out)
        # The table needs exact sizes at its levels, and the screen at every level.
        printed = new.every_threshold(shown) | (old.every_threshold(shown) if old else set())
        for_table = [case.item for case in tested], printed
        for_screen = unseen if store and (model.on_screen or model.uid in in_rounds) else [], whole.every_threshold()
        scoring.measure_sizes(study, catalog, snapshot, model, for_table, for_screen)
        after = evaluate(tested, new, shown, study_cases.calibrate_lists(cases, guarantee.excluding))
        earlier = evaluate(study_cases.in_groups(tested, old.grouping), old, shown) if old else None
        ceiling = mean(after.outcomes.reachable)
        for level in after.levels:
            was, now = _held_out(earlier, level) if earlier else None, _held_out(after, level)
            rows.append(
                CalibrationChange(model=model.name, confidence=float(level), ceiling=ceiling, before=was, after=now)
            )
        reasons += [
            f"{model.name}: {why}." for why in (*chance.shortfalls(task, new, after, main), *whole.trivial_sets(shown))
        ]
        untested.update(level for level in shown if new.why_trivial(level) and not whole.why_trivial(level))
        traits = ("length", by, PLACE) if divided.within_places else ("length", by)
        grouped = {trait: values for trait, values in groups.by_trait(after, main).items() if trait in traits}
        each, small = groups.rows(grouped | groups.by_annotator(tested, after, main), model.name, guarantee.name, main)
        each_group += each
        small_groups += small
    items_by_model = {model.name: fitted[model.uid].items for model in snapshot.models}
    reasons += notes.about_the_stored_threshold(evidence, items_by_model)
    reasons += notes.about_untested_levels(evidence, untested)
    if before and any(row.before for row in rows) and held_out.intersection(calibrations.items_used(study, before)):
        reasons.append(notes.about_the_refitted(before))
    basis, provisional, version = evidence.basis, evidence.provisional, None
    in_brief = cautions.about(study, evidence)
    if store:
        rests_on = RestsOn(list(numbers), [judgment.uid for _, given in used for judgment in given])
        version = calibrations.store(study, task, guarantee.name, FROM_STUDY, basis, fitted, provisional, rests_on)
    left_behind = _about_rounds_left_behind(study, task, version) if version else []
    reasons += left_behind
    return Recalibration(
        task=task.name,
        target=guarantee.name,
        claim=guarantee.claim(basis),
        version=version.version if version else None,
        before=Earlier(before.version, before.target, before.source, before.grouped_by or None) if before else None,
        provisional=provisional,
        calibration_items=len(used),
        test_items=evidence.count("test"),
        rows=rows,
        notes=list(dict.fromkeys(reasons)) + about_documents(task) + caveats([evidence], evidence.snapshot),
        source=evidence.source.name,
        promise=task.qualified(f"{guarantee.promise(main, basis)}.", next(iter(fitted.values())).grouping.kind),
        group=request.group,
        main_confidence=float(main),
        groups=each_group,
        small_groups=small_groups,
        cautions=in_brief + left_behind,
        split_calibration_items=evidence.count("calibration"),
        items_by_model=items_by_model,
    )


def _behind_the_threshold(catalog: Catalog, evidence: Evidence, model: StudyModel, by: str) -> set[str]:
    """The uids of every judged item that neither taught this model nor sets the edges of its groups."""
    unseen = [item for item, _ in evidence.for_model(model).used]
    if grouping.takes_edges_from_test_items(catalog, evidence, model, by):
        return {item.uid for item in unseen if item.role == "calibration"}
    return {item.uid for item in unseen}


def _about_rounds_left_behind(study: Study, task: Task, version: Version) -> list[str]:
    return [
        f"Round {each.number} keeps its calibration, since it shows weights that this one was not made for."
        for each in rounds.of_task(study, task)
        if not each.frozen_calibration and not set(each.models) <= version.models.keys()
    ]


def _earlier_version(study: Study, task: Task, since_corpus: bool) -> Version | None:
    if since_corpus:
        for version in reversed(calibrations.versions(study)):
            if version.task == task.name and not version.from_study:
                return version
    return calibrations.active(study, task)


def _require_enough(
    study: Study, evidence: Evidence, used: Sequence[tuple[Item, list[Judgment]]], level: Fraction, by: str
) -> None:
    guarantee, need, purpose = evidence.guarantee, levels.items_needed(level), ""
    if by == DIFFICULTY:
        need, purpose = need * len(FIFTHS), " at each grade of difficulty"
    have = sum(evidence.is_answered(given) for _, given in used)
    if have >= need:
        return
    besides = f", besides {len(used) - have:,} that were only skipped or flagged" if len(used) > have else ""
    if len(used) < len(evidence.judged):
        advice = f"That is without the {len(evidence.judged) - len(used):,} held-out items, which set the grades."
    elif by == DIFFICULTY:
        advice = "With your own items, half of those judged set the grades, so judge twice as many."
    else:
        enough = items_for_a_first_calibration(level)
        advice = f"{enough:,} are enough for a first calibration that can be tested too."
    if study.settings.training_share:
        advice += " Items that are set aside for training do not count."
    known = max((each.answered_in_all for each in sources.every(evidence.snapshot, ORIGINAL)), default=0)
    instead = ""
    if known >= need and guarantee is not ORIGINAL:
        instead = " To calibrate on the items' known answers instead, add `--target original`."
    raise CpTuiError(
        f"Too few judgments: a {levels.percent(level)} set for {guarantee.name}{purpose} needs "
        f"{counted(need, 'calibration item')} from one source, and the study has {have} "
        f"from {evidence.source.described}{besides}. {advice}",
        guarantee.how_to_get_more + instead,
    )


def _held_out(evaluation: Evaluation, level: Fraction) -> HeldOut:
    accepted = accepted_share(evaluation.levels[level].sets)
    return HeldOut(**asdict(set_figures(evaluation, level)), accepted_share=accepted)

"""The models that `fill` uses, each with the calibration for a question and the claim that it supports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from cp_tui import levels
from cp_tui.conformal.calibration import Calibration
from cp_tui.conformal.groups import DIFFICULTY, PLACE, Grouping, claim_within
from cp_tui.corpora import corpus_for
from cp_tui.corpora.drawing import AS_TRAINED, Drawing
from cp_tui.errors import CpTuiError
from cp_tui.evaluation import sources
from cp_tui.evaluation.results.filling import Origin
from cp_tui.guarantees import Guarantee
from cp_tui.notices import say
from cp_tui.predictors.core import corpus_scores, difficulty
from cp_tui.predictors.core.catalog import Catalog
from cp_tui.predictors.core.corpus_scores import CorpusScores
from cp_tui.predictors.core.kinds import ALIGNED
from cp_tui.predictors.core.model import Model
from cp_tui.study.rounds import calibrations, models
from cp_tui.study.rounds.calibrations import Version
from cp_tui.study.rounds.sources import Basis, Source
from cp_tui.study.storage.file import Study
from cp_tui.tasks import Task
from cp_tui.tasks.scopes import PART_OF_A_WORD, Question
from cp_tui.text.context import DOCUMENT, SENTENCE
from cp_tui.text.query import Query, is_word
from cp_tui.training.context_heads import in_context
from cp_tui.workflows.models import own_models, study_models
from cp_tui.workflows.results import stored_calibrations
from cp_tui.workflows.results.stored_calibrations import Stored

_TOO_MANY_BLANKS = "not calibrated for this many blanks in a sentence"
_STRANGE_WORDS = "not calibrated for so many words that the model does not know"
_APPROXIMATE = "the claim is only approximate, since sentences of one document are alike"
_OTHER_TEXT = "not calibrated on your text"
_HOW_TO_CALIBRATE = (
    "These sets have no guarantee until they are calibrated on text like yours, "
    "with `cp-tui prepare --from FILE` and then `cp-tui recalibrate`."
)


class Applied(NamedTuple):
    """The calibration for one answer."""

    calibration: Callable[[float], Calibration]  # It takes the score of the model's best answer.
    source: str
    doubt: str = ""  # why its guarantee does not reach that answer
    place: str = ""


def _of_its_group(calibration: Calibration, place: str, best_score: float) -> Calibration:
    return calibration.of(calibration.grouping.of(place, best_score))


@dataclass
class CalibratedModel:
    model: Model
    task: Task
    guarantee: Guarantee
    version: Version | None = None
    stored: Stored | None = None  # This is None if the corpus calibrates, and not the study's own items.
    given_context: bool = False  # If true, the model gets the text around each blank.
    content_only: bool = False  # Its study's blanks hid no other words.
    corpus_by: str = PLACE  # The corpus's calibration is divided by this.
    _corpus_scores: dict[tuple[int, Drawing], CorpusScores] = field(default_factory=dict)
    _groupings: dict[Drawing, Grouping] = field(default_factory=dict)
    _divided: dict[tuple, Calibration] = field(default_factory=dict)

    @property
    def _corpus(self) -> Source:
        return Source(corpus_for(self.task).title)

    def apply(self, question: Question, joint: bool) -> list[Applied]:
        """Returns the calibration that applies to each of a question's answers."""
        units = min(question.hidden, max(self.task.scope.calibrated_counts))
        places = self.task.scope.places(question.query)
        foreign = _STRANGE_WORDS if self._is_foreign(question.query) else ""
        doubts = [doubt or foreign for doubt in self.task.scope.doubts(question)]
        extent = question.query.extent
        less, approximate = self._less_context(question.query), _APPROXIMATE if self.task.caution else ""
        for_the_corpus = units > 1 or (less and self.version and self.version.basis.source == self._corpus)
        if self.version and self.stored and (not for_the_corpus or self.guarantee.from_judgments):
            applied, source = self._from_study(self.version, self.stored, question, places), self.version.basis.source
            if source and source.text != self._corpus.text:  # Only the lab knows what its own items are like.
                doubts = [doubt * (doubt == PART_OF_A_WORD) for doubt in doubts]
            pairs = zip(applied, doubts, strict=True)
            return [one._replace(doubt=one.doubt or less or doubt or approximate) for one, doubt in pairs]
        shared = "" if question.hidden == units else _TOO_MANY_BLANKS
        shared = shared if corpus_for(self.task).is_known_text else _OTHER_TEXT
        # Several blanks have no calibration with context. The one without it is on the safe side.
        drawing = Drawing(SENTENCE if units > 1 else extent) if self.model.reads_context else AS_TRAINED
        together = joint and units > 1 and len(places) > 1
        return [
            Applied(
                partial(self._of_corpus, units, drawing, place, places if together else ()),
                self._corpus.name,
                shared or doubt or approximate,
                place if self.corpus_by == PLACE else "",
            )
            for place, doubt in zip(places, doubts, strict=True)
        ]

    def _less_context(self, query: Query) -> str:
        if not self.stored or not self.stored.had_more_context_than(query):
            return ""
        words = f"{self.stored.passage_words:.0f} words"
        much = "a document of 2,000 tokens" if self.stored.extent == DOCUMENT else words
        return f"calibrated on items with more text around them, about {much}; give more of your text"

    def _is_foreign(self, query: Query) -> bool:
        words, lexicon = [token.lower() for token in query.tokens if is_word(token)], self.model.lexicon
        unknown = sum(lexicon.words.position(word) is None for word in words) if lexicon else 0
        return unknown >= 3 and 3 * unknown > len(words)

    def _from_study(self, version: Version, stored: Stored, question: Question, places: Sequence[str]) -> list[Applied]:
        scope, source = self.task.scope, version.basis.source
        calibration, doubt = stored.of_shape(scope.shape(question.query)), ""
        if not source or not calibration:
            pooled = "lengths" if source else "sources"
            doubt = f"calibration {version.version} pools several {pooled}; run `cp-tui recalibrate`"
        elif not question.query.asked and stored.calibration.items and not calibration.items:
            doubt = f"not calibrated for {scope.shape(question.query)}"
        elif question.hidden > 1:
            doubt = _TOO_MANY_BLANKS
        whole = calibration if source and calibration else stored.calibration
        return [
            Applied(partial(_of_its_group, whole, at), source.name if source else "several", doubt) for at in places
        ]

    def _scores(self, units: int, drawing: Drawing) -> CorpusScores:
        if (units, drawing) not in self._corpus_scores:
            found = corpus_scores.obtain(self.model, self.task, units, drawing=drawing, by=self.corpus_by)
            self._corpus_scores[units, drawing] = found
        return self._corpus_scores[units, drawing]

    def _of_corpus(self, units: int, drawing: Drawing, place: str, jointly: Sequence[str], best: float) -> Calibration:
        """`jointly` has the places of all of a sentence's blanks, if one claim is to cover them."""
        if drawing not in self._groupings:
            self._groupings[drawing] = difficulty.grouping_for(self.model, self.task, self.corpus_by, drawing)
        grouping, scores = self._groupings[drawing], self._scores(units, drawing)
        group = grouping.of(place, best)
        if (key := (units, drawing, tuple(sorted(jointly)) or group)) not in self._divided:
            self._divided[key] = scores.joint(units, jointly) if jointly else scores.within(grouping, group)
        return self._divided[key]

    def origin(self, level: Fraction, joint: bool) -> Origin:
        each = self._origin(level)  # Joint sets are built at a higher level, which depends on the text.
        if joint and self.guarantee.is_a_mean:
            raise CpTuiError(
                f"{self.guarantee.name} is a mean over blanks, so it has no joint form.", "Leave out --joint."
            )
        if not joint or each.claim == _HOW_TO_CALIBRATE:
            return each
        claim = each.claim.replace(f" {claim_within(self._claimed_by)}", "") if self._claimed_by else each.claim
        claim = f"{claim} That share is of whole texts: all their sets at once."
        return replace(each, claim=claim, not_empty=None)

    @property
    def _claimed_by(self) -> str:
        """The grouping that a sentence of its own must tell of. The corpus's claim has the places in it."""
        if self.version and self.stored:
            return self.version.grouped_by
        return DIFFICULTY if self.corpus_by == DIFFICULTY else ""

    def _measured(self, level: Fraction) -> float | None:
        """The coverage on the corpus's test split, where the claim is only approximate."""
        if not self.task.caution or (tested := (scores := self._scores(1, AS_TRAINED)).tested) is None:
            return None
        return None if self._claimed_by else float((tested <= scores.pooled().threshold(level)).mean())

    def _origin(self, level: Fraction) -> Origin:
        if not self.version or not self.stored:
            promise = self.guarantee.promise(level, Basis(self._corpus, originals=True))
            scope, by = self.task.scope, self._claimed_by
            among = scope.drawn_among(content_only=False) if by else scope.calibrated_among
            claim = f"{promise}, on text like {self._corpus.title}, {among}."
            claim = self.task.qualified(claim, by) if corpus_for(self.task).is_known_text else _HOW_TO_CALIBRATE
            if not corpus_for(self.task).has_sentences:
                return Origin(claim, corpus_for(self.task).name, "no calibration")
            which = f"the study's calibration {self.version.version}," if self.version else "the shipped calibration"
            number = self.version.version if self.version else None
            return Origin(
                claim, self._corpus.name, f"{which} on {self._corpus.title}", number, measured=self._measured(level)
            )
        version, source = self.version, self.version.basis.source
        provisional = ", provisional" if version.provisional else ""
        items = f"{self.stored.calibration.items:,} items of {source.described if source else 'several sources'}"
        description = f"the study's calibration {version.version} ({items}{provisional})"
        if not self.guarantee.from_judgments and max(self.task.scope.calibrated_counts) > 1:
            description += f", and {self._corpus.title}'s where a sentence has several blanks"
            description += " or less context" if self.stored.extent != SENTENCE and source == self._corpus else ""
        return Origin(
            claim=self.task.qualified(self._study_claim(version.basis, level), self._claimed_by),
            source=source.name if source else "several",
            description=description,
            version=version.version,
            provisional=version.provisional,
            not_empty=self.stored.share_not_empty(level),
        )

    def _study_claim(self, basis: Basis, level: Fraction) -> str:
        if not basis.source:
            return "These sets have no guarantee, since their calibration pools several sources."
        promise = self.guarantee.promise(level, basis)
        if basis.source.text == self._corpus.text:
            return f"{promise}, on text like {basis.source.text}, {self.task.scope.drawn_among(self.content_only)}."
        claim = f"{promise}, for items like those that the study has from {Source(basis.source.text).described}."
        if self.model.config.kind == ALIGNED:
            claim += " The model was aligned to those items, so for any others this is approximate."
        return claim


def calibrated_models(
    study: Study | None,
    catalog: Catalog,
    task: Task,
    guarantee: Guarantee,
    names: Sequence[str] | None,
    source: str | None = None,
    context: bool | None = None,
    group: str | None = None,
) -> list[CalibratedModel]:
    """Pairs each model with its calibration. If `context` is None, a model gets context where that allows."""
    if context and not task.takes_context:
        raise CpTuiError(f"{task.name} takes no context.", "Only word and pos do.")
    task.require_a_grouping(group)
    current = models.current(study, task) if study else {}
    # A study that is older than context keeps its meaning, unless the user asks.
    is_older = context is None and current and study and study.settings.context is None
    as_trained = is_older or not task.takes_context
    found = []
    for name in names or _default_names(study, task, guarantee):
        kept = current.get(name)
        model = study_models.existing(catalog, kept).model if kept else own_models.obtain(study, catalog, task, name)
        model.require(task)
        versions = calibrations.for_target(study, task, guarantee.name, kept.uid) if study and kept else []
        versions = [each for each in versions if each.grouped_by == group] if group else versions
        if group and not versions and (guarantee.from_judgments or not corpus_for(task).is_known_text):
            raise CpTuiError(
                f"There is no calibration of {name} for {guarantee.name} that is grouped by {group}.",
                f"Make one with `cp-tui recalibrate --task {task.name} --target {guarantee.name} --group {group}`.",
            )
        if guarantee.from_judgments and not versions:
            raise CpTuiError(
                f"The target {guarantee.name} comes from people's judgments, "
                f"and there is no such calibration for {name}.",
                f"Judge a study, then run `cp-tui recalibrate --task {task.name} --target {guarantee.name}`.",
            )
        version = _of_source(versions, task, guarantee, source) if source else next(iter(versions), None)
        by = group or (version and corpus_for(task).is_known_text and version.grouped_by) or PLACE
        if study and kept and version and version.from_study:
            stored = stored_calibrations.load(study, version, kept.uid)
            if context and stored.extent == SENTENCE:
                raise CpTuiError(
                    f"Calibration {version.version} was made on items with no context.", "Leave out --context."
                )
            given = context is not False and stored.extent != SENTENCE
            content_only = study_models.drawing_of(task, study.settings).content
            found.append(CalibratedModel(model, task, guarantee, version, stored, given, content_only, by))
        else:
            model = model if as_trained else in_context(model)
            given = context is not False and model.reads_context
            found.append(CalibratedModel(model, task, guarantee, version, given_context=given, corpus_by=by))
    return found


def _default_names(study: Study | None, task: Task, guarantee: Guarantee) -> Sequence[str]:
    """What a study's table has taught is used, unless the sets have been calibrated for another model."""
    shown = study_models.names_on_screen(study, task)
    if not study or own_models.LEARNED in shown or not own_models.has_learned(study, task):
        return shown
    stored = (models.current(study, task)[name].uid for name in shown)
    counts = (
        it.models[uid].items for uid in stored for it in calibrations.for_target(study, task, guarantee.name, uid)
    )
    if not guarantee.from_judgments and max(counts, default=0) < levels.items_needed(task.confidence):
        return [own_models.LEARNED]
    say(
        f"The sets are calibrated for {' and '.join(shown)}, which has not learned from this study's table. "
        f"For the model that has, add --models {own_models.LEARNED}."
    )
    return shown


def _of_source(versions: Sequence[Version], task: Task, guarantee: Guarantee, written: str) -> Version | None:
    """Returns the named source's most recently active version, or None for the corpus's own calibration."""
    latest: dict[Source, Version | None] = {} if guarantee.from_judgments else {Source(corpus_for(task).title): None}
    latest |= {version.basis.source: version for version in reversed(versions) if version.basis.source}
    try:
        return latest[sources.named(latest, written)]
    except CpTuiError as error:
        raise CpTuiError(
            f"There is no calibration of {guarantee.name} on one source called '{written}'.",
            f"Make one with `cp-tui recalibrate --target {guarantee.name} --source {written}`, "
            f"or name one that has one: {', '.join(source.name for source in latest)}.",
        ) from error

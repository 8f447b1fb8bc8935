"""A model with its calibration for each question, and the claim that this supports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from cp_tui.conformal.calibration import PLACE_OF, Calibration
from cp_tui.conformal.groups import DIFFICULTY, FEWEST_IN_A_GROUP, PLACE, PLACE_AND_DIFFICULTY, Grouping
from cp_tui.corpora import corpus_for
from cp_tui.corpora.drawing import AS_TRAINED, Drawing
from cp_tui.errors import CpTuiError
from cp_tui.guarantees import Guarantee
from cp_tui.predictors.core import corpus_scores, difficulty
from cp_tui.predictors.core.corpus_scores import CorpusScores
from cp_tui.predictors.core.kinds import ALIGNED
from cp_tui.predictors.core.model import Model
from cp_tui.sets.evaluation.stored_calibrations import Stored
from cp_tui.sets.fill.results import NOT_YOUR_TEXT, Origin
from cp_tui.study.rounds.calibrations import Version
from cp_tui.study.rounds.sources import Basis, Source
from cp_tui.tasks import Task
from cp_tui.tasks.scopes import PART_OF_A_WORD, Question
from cp_tui.text.context import DOCUMENT, SENTENCE
from cp_tui.text.query import Query, is_word

_TOO_MANY_BLANKS = "not calibrated for this many blanks in a sentence"
_STRANGE_WORDS = "not calibrated for so many words that the model does not know"
_APPROXIMATE = "the claim is only approximate, since sentences of one document are alike"
_SEVERAL_BLANKS = "sized on {}, since your own items have one blank in a sentence"
_SEVERAL_SENTENCES = "calibrated on items of several sentences; `cp-tui prepare --wrapped` makes one of each"
_ALIGNED_TO_THEM = "the claim is only approximate, since the model was aligned to the calibration items"
_UNCALIBRATED = "These sets have no guarantee until they are calibrated on text like yours."


class Applied(NamedTuple):
    """The calibration for one answer."""

    calibration: Callable[[float], Calibration]  # It takes the score of the model's best answer.
    source: str
    doubt: str = ""  # how the question is unlike the calibration's items
    place: str = ""
    is_own: bool = False  # The calibration's items are the user's own, without which nothing is guaranteed.

    @property
    def why_no_guarantee(self) -> str:
        return self.doubt or ("" if self.is_own else NOT_YOUR_TEXT)


def _of_its_group(calibration: Calibration, place: str, best_score: float) -> Calibration:
    return calibration.of(calibration.grouping.of(place, best_score))


def _in_its_place(pooled: Applied, whole: Calibration, place: str) -> Applied:
    """People put blanks where words are hard to guess, so blanks in other places say nothing for this one."""
    alike = whole.only(whole.facts[PLACE_OF] == place)
    if alike.items < min(FEWEST_IN_A_GROUP, whole.items):
        return pooled._replace(doubt=f"your calibration has under {FEWEST_IN_A_GROUP} blanks in this place ({place})")
    return pooled._replace(calibration=lambda _best_score: alike, place=place)


def _elsewhere(promise: str, text: str, among: str) -> str:
    """The claim of a calibration on other text than the user's."""
    return f"These sets were sized on {text}, and have no guarantee for your text. {promise}, on {text}, {among}."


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

    @property
    def own_source(self) -> Source | None:
        """The source of the study's calibration, if that is the user's own text."""
        source = self.version.basis.source if self.version and self.stored else None
        return source if source and source.is_own else None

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
            applied = self._from_study(self.version, self.stored, question, places)
            if self.own_source:  # Only the lab knows what its own items are like.
                doubts = [doubt if doubt == PART_OF_A_WORD else "" for doubt in doubts]
            pairs = zip(applied, doubts, strict=True)
            return [one._replace(doubt=one.doubt or less or doubt or approximate) for one, doubt in pairs]
        shared = "" if question.hidden == units else _TOO_MANY_BLANKS
        if not corpus_for(self.task).is_known_text:
            shared = NOT_YOUR_TEXT
        elif self.own_source:
            shared = shared or _SEVERAL_BLANKS.format(self._corpus.title)
        # Several blanks have no calibration with context. The one without it is on the safe side.
        drawing = Drawing(SENTENCE if units > 1 else extent) if self.model.reads_context else AS_TRAINED
        together = joint and units > 1 and len(places) > 1
        return [
            Applied(
                partial(self._of_corpus, units, drawing, place, places if together else ()),
                self._corpus.name,
                shared or doubt or approximate,
                place if self._corpus_kind != DIFFICULTY else "",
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
        elif stored.of_several_sentences:  # The models read one sentence of the user's text at a time.
            doubt = _SEVERAL_SENTENCES
        elif self.model.config.kind == ALIGNED:
            doubt = _ALIGNED_TO_THEM
        whole = calibration if source and calibration else stored.calibration
        name, is_own = source.name if source else "several", bool(self.own_source)
        applied = [Applied(partial(_of_its_group, whole, at), name, doubt, is_own=is_own) for at in places]
        if doubt or not self._divides_own_by_place:
            return applied
        return [_in_its_place(one, whole, at) for one, at in zip(applied, places, strict=True)]

    @property
    def _divides_own_by_place(self) -> bool:
        return bool(self.own_source and self.stored and self.stored.knows_places)

    @property
    def _corpus_kind(self) -> str:
        """How the corpus's calibration is divided. A stored one that was not divided by place keeps its sets."""
        if self.corpus_by != DIFFICULTY:
            return self.corpus_by
        if self.version:
            return self.version.grouping.kind
        return difficulty.graded(self.task, ()).kind

    def _scores(self, units: int, drawing: Drawing) -> CorpusScores:
        if (units, drawing) not in self._corpus_scores:
            found = corpus_scores.obtain(self.model, self.task, units, drawing=drawing, by=self.corpus_by)
            self._corpus_scores[units, drawing] = found
        return self._corpus_scores[units, drawing]

    def _of_corpus(self, units: int, drawing: Drawing, place: str, jointly: Sequence[str], best: float) -> Calibration:
        """`jointly` has the places of all of a sentence's blanks, if one claim is to cover them."""
        if drawing not in self._groupings:
            found = difficulty.grouping_for(self.model, self.task, self.corpus_by, drawing)
            self._groupings[drawing] = found._replace(within_places=self._corpus_kind == PLACE_AND_DIFFICULTY)
        grouping, scores = self._groupings[drawing], self._scores(units, drawing)
        group = grouping.of(place, best)
        key = (units, drawing, tuple(sorted(jointly)) or group)
        if key not in self._divided:
            self._divided[key] = scores.joint(units, jointly) if jointly else scores.within(grouping, group)
        return self._divided[key]

    def origin(self, level: Fraction, joint: bool) -> Origin:
        # Joint sets are built at a higher level, which depends on the text. A whole text is in no one group.
        each = self._origin(level, "" if joint else self._claimed_by)
        if joint and self.guarantee.is_a_mean:
            raise CpTuiError(
                f"{self.guarantee.name} is a mean over blanks, so it has no joint form.", "Leave out --joint."
            )
        if not joint or each.claim == _UNCALIBRATED:
            return each
        claim = f"{each.claim} That share is of whole texts: all their sets at once."
        return replace(each, claim=claim, not_empty=None)

    @property
    def _claimed_by(self) -> str:
        """The grouping that a sentence of its own must tell of. The corpus's claim has the places in it."""
        if self.version and self.stored:
            return PLACE if self._divides_own_by_place else self.version.grouping.kind
        return self._corpus_kind if self.corpus_by == DIFFICULTY else ""

    def _measured(self, level: Fraction) -> float | None:
        """The coverage on the corpus's test split, where the claim is only approximate."""
        if not self.task.caution:
            return None
        scores = self._scores(1, AS_TRAINED)
        if scores.tested is None or self._claimed_by:
            return None
        return float((scores.tested <= scores.pooled().threshold(level)).mean())

    def _origin(self, level: Fraction, by: str) -> Origin:
        if not self.version or not self.stored:
            return self._corpus_origin(level, by)
        version, source = self.version, self.version.basis.source
        provisional = ", provisional" if version.provisional else ""
        items = f"{self.stored.calibration.items:,} items of {source.described if source else 'several sources'}"
        description = f"the study's calibration {version.version} ({items}{provisional})"
        sized_on = items if source and not source.is_own else None
        if not self.guarantee.from_judgments and max(self.task.scope.calibrated_counts) > 1:
            description += f", and {self._corpus.title}'s where a sentence has several blanks"
            description += " or less context" if self.stored.extent != SENTENCE and source == self._corpus else ""
        return Origin(
            claim=self.task.qualified(self._study_claim(version.basis, level), by),
            source=source.name if source else "several",
            description=description,
            version=version.version,
            provisional=version.provisional,
            not_empty=self.stored.share_not_empty(level),
            sized_on=sized_on,
        )

    def _corpus_origin(self, level: Fraction, by: str) -> Origin:
        corpus, scope = corpus_for(self.task), self.task.scope
        if not corpus.has_sentences:
            return Origin(_UNCALIBRATED, corpus.name, "no calibration")
        claim = _UNCALIBRATED
        if corpus.is_known_text:
            promise = self.guarantee.promise(level, Basis(self._corpus, originals=True))
            among = scope.drawn_among(content_only=False) if self._claimed_by else scope.calibrated_among
            claim = self.task.qualified(_elsewhere(promise, corpus.title, among), by)
        which = f"the study's calibration {self.version.version}," if self.version else "the calibration"
        return Origin(
            claim=claim,
            source=self._corpus.name,
            description=f"{which} on {corpus.title}",
            version=self.version.version if self.version else None,
            measured=self._measured(level),
            sized_on=corpus.title if corpus.is_known_text else f"the {corpus.title}",
        )

    def _study_claim(self, basis: Basis, level: Fraction) -> str:
        if not basis.source:
            return "These sets have no guarantee, since their calibration pools several sources."
        promise = self.guarantee.promise(level, basis)
        if not basis.source.is_own:
            return _elsewhere(promise, basis.source.text, self.task.scope.drawn_among(self.content_only))
        claim = f"{promise}, for items like those that the study has from {Source(basis.source.text).described}."
        if self.model.config.kind == ALIGNED:
            claim += " The model was aligned to those items, so for any others this is approximate."
        return claim

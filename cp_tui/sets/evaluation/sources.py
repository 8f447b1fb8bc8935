"""Choosing the one source that a guarantee is calibrated and tested on."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cp_tui.errors import CpTuiError
from cp_tui.guarantees import Guarantee
from cp_tui.study.judgments.record import Judgment
from cp_tui.study.people.names import CROWD
from cp_tui.study.rounds.items import Item
from cp_tui.study.rounds.models import StudyModel
from cp_tui.study.rounds.snapshot import Snapshot
from cp_tui.study.rounds.sources import Basis, Source


@dataclass
class Evidence:
    """What one source of a study says about one guarantee."""

    guarantee: Guarantee
    source: Source
    snapshot: Snapshot  # It holds the items and judgments of that source alone.
    note: str = ""  # It tells the user which other sources were left out.

    @cached_property
    def judged(self) -> list[tuple[Item, list[Judgment]]]:
        """The items that make demands, in queue order, each with the judgments that count."""
        judged = self.snapshot.judgments
        chosen = (item for item in self.snapshot.items if item.role in ("calibration", "test"))
        pairs = ((item, [*filter(self.guarantee.counts, judged.get(item.uid, ()))]) for item in chosen)
        return [(item, given) for item, given in pairs if self.guarantee.demands(item, given)]

    @cached_property
    def used(self) -> list[tuple[Item, list[Judgment]]]:
        """Those that none of the snapshot's models learned from, so that all are measured on the same items."""
        return [(item, given) for item, given in self.judged if item.uid not in self.snapshot.seen_by_any_model]

    def for_model(self, model: StudyModel) -> "Evidence":
        """The evidence for one model alone, which may use what the others learned from."""
        seen = self.snapshot.seen_in_training.get(model.uid, set())
        if seen == self.snapshot.seen_by_any_model:
            return self
        return replace(self, snapshot=replace(self.snapshot, models=[model]))

    def count(self, role: str) -> int:
        return sum(item.role == role for item, _ in self.used)

    def is_answered(self, given: Sequence[Judgment]) -> bool:
        """An item with only skips says nothing about people."""
        return not self.guarantee.from_judgments or any(judgment.answered for judgment in given)

    def answered(self, role: str) -> int:
        return sum(item.role == role and self.is_answered(given) for item, given in self.used)

    @cached_property
    def answered_in_all(self) -> int:
        """Count the answered items of both roles, whatever any model learned from."""
        return sum(self.is_answered(given) for _, given in self.judged)

    @cached_property
    def basis(self) -> Basis:
        originals = any(item.original for item, _ in self.judged)
        return Basis(self.source, originals, any(each.none_unrecorded for _, given in self.judged for each in given))

    @property
    def provisional(self) -> bool:
        return self.guarantee.from_judgments and bool(self.snapshot.unfinished)


def _sources(snapshot: Snapshot) -> Iterator[Source]:
    for item in snapshot.counted_items:
        yield Source(item.source)
        if any(judgment.annotator == CROWD for judgment in snapshot.judgments.get(item.uid, ())):
            yield Source(item.source, crowd=True)


def every(snapshot: Snapshot, guarantee: Guarantee) -> list[Evidence]:
    """Return each source's evidence, starting with the source that has the most answered items."""
    sources = sorted(source for source in set(_sources(snapshot)) if guarantee.from_judgments or not source.crowd)
    found = [Evidence(guarantee, source, snapshot.only(source)) for source in sources]
    return sorted(found, key=lambda evidence: (-evidence.answered_in_all, -len(evidence.judged)))


def named(sources: Collection[Source], written: str) -> Source:
    """Find the source that a user means, by its whole name or by a part that no other source's name has."""
    exact = [source for source in sources if written.lower() in (source.name, source.title.lower())]
    matches = exact or [source for source in sources if source.matches(written)]
    if len(matches) != 1:
        names = ", ".join(sorted(source.name for source in sources))
        raise CpTuiError(f"'{written}' does not name one source here.", f"Choose one of: {names}.")
    return matches[0]


def source_named(snapshot: Snapshot, written: str) -> Source:
    """Find a study's source by name. For a text that only a crowd has answered, only the crowd's source exists."""
    sources = set(_sources(snapshot))
    texts = {Source(source.text) for source in sources if source.crowd}
    crowds_only = {text for text in texts if not snapshot.only(text).history}
    return named(sources - crowds_only, written)


def choose(snapshot: Snapshot, guarantee: Guarantee, wanted: Source | None = None) -> Evidence:
    found = every(snapshot, guarantee)
    if wanted:
        source = wanted if guarantee.from_judgments else Source(wanted.text)
        return next(evidence for evidence in found if evidence.source == source)
    if not found:
        raise CpTuiError("The study has only practice items.", "Add others with `cp-tui prepare`.")
    chosen, *others = found
    left_out = ", ".join(f"{each.source.name} ({each.answered_in_all:,})" for each in others if each.judged)
    if left_out:
        chosen.note = (
            f"{guarantee.name} uses only the source {chosen.source.name}, which has the most answered items "
            f"({chosen.answered_in_all:,}). It promises nothing for {left_out}; --source chooses another."
        )
    return chosen

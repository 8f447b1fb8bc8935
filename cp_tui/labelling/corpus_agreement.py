"""How far people agree on a corpus. Only units drawn at random count, since doubt chose all the others."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations, takewhile

from cp_tui.annotation import coefficients
from cp_tui.annotation.answers import Answer
from cp_tui.annotation.coefficients import Ratings
from cp_tui.annotation.opinions import PILOT, REVIEW
from cp_tui.labelling.results import (
    AgreementFigures,
    Confusion,
    CorpusAgreement,
    LabelAgreement,
    OwnDifferences,
    PairAgreement,
)
from cp_tui.study.labelling.progress import LabellingState

Rated = Mapping[int, Mapping[str, Answer]]  # for each unit, at least two people's answers by name
_MOST_CONFUSIONS = 10


def blind_answers(state: LabellingState, pilot: Collection[int], sample: Collection[int]) -> Rated:
    """Everyone's answers in the pilot, and the first two on each sampled unit, as they stood before any review.

    A third opinion is given only where two differ, so it would bias the figures. A skip is a missing answer.
    """
    found = {}
    for unit in sorted({*pilot, *sample} & state.histories.keys()):
        latest = {it.annotator: it for it in takewhile(lambda it: it.stage != REVIEW, state.histories[unit])}
        chosen = [it for it in latest.values() if it.stage == PILOT] if unit in pilot else []
        if unit in sample and not any(state.labelling.task.labels.added_since(it.additions) for it in latest.values()):
            chosen += [*latest.values()][:2]
        answers = {it.annotator: it.answer for it in chosen if not it.answer.is_skip}
        if len(answers) > 1:
            found[unit] = dict(sorted(answers.items()))
    return found


def _figures(ratings: Sequence[Ratings], two_people: bool) -> dict:
    observed, observed_interval = coefficients.observed_agreement(ratings)
    alpha = coefficients.coefficient(ratings, coefficients.krippendorff)
    kappa = coefficients.coefficient(ratings, coefficients.cohen if two_people else coefficients.fleiss)
    return {
        "n": len(ratings),
        "observed": observed,
        "alpha": alpha.value,
        "kappa": kappa.value,
        "observed_interval": observed_interval,
        "alpha_interval": alpha.interval,
        "kappa_interval": kappa.interval,
        "kappa_kind": "Cohen" if two_people else "Fleiss",
    }


def _is_of_two_people(rated: Rated) -> bool:
    return len({name for answers in rated.values() for name in answers}) == 2


def overall(rated: Rated) -> AgreementFigures | None:
    ratings = [tuple(answers.values()) for answers in rated.values()]
    return AgreementFigures(**_figures(ratings, _is_of_two_people(rated))) if rated else None


def agreement(state: LabellingState) -> CorpusAgreement | None:
    rated = blind_answers(state, state.pilot, state.sampled_for_agreement)
    if not rated:
        return None
    ratings, two_people = [tuple(answers.values()) for answers in rated.values()], _is_of_two_people(rated)
    labels, by_pair = state.labelling.task.labels, defaultdict(list)
    for answers in rated.values():
        for pair in combinations(answers, 2):
            by_pair[pair].append(tuple(map(answers.get, pair)))
    uses = Counter(label for each in ratings for answer in each for label in answer.labels)
    by_label = {label: [tuple(label in answer.labels for answer in each) for each in ratings] for label in uses}
    differing = (
        sorted(answer.text(labels.name_of) for answer in set(each) if not answer.marks_text) for each in ratings
    )
    confused = Counter(pair for answers in differing for pair in combinations(answers, 2))
    return CorpusAgreement(
        **_figures(ratings, two_people),
        in_pilot=len(rated.keys() & state.pilot),
        pairs=[PairAgreement(**_figures(given, True), annotators=pair) for pair, given in sorted(by_pair.items())],
        labels=[
            LabelAgreement(**_figures(by_label[label], two_people), label=labels.name_of(label), answers=uses[label])
            for label in labels.ids
            if label in uses
        ],
        confusions=[Confusion(*each) for each in confused.most_common(_MOST_CONFUSIONS)],
        differences=_differences(state, rated),
    )


def _differences(state: LabellingState, rated: Rated) -> list[OwnDifferences]:
    """Those who differ most from the settled answers come first. A tie has no settled answer to differ from."""
    by_name = defaultdict(list)
    for unit, answers in rated.items():
        settled = state.settled[unit]
        has_a_majority = 2 * sum(each.answer == settled.answer for each in settled.opinions) > len(settled.opinions)
        if not settled.needs and not settled.answer.is_skip and (settled.is_reviewed or has_a_majority):
            for name, answer in answers.items():
                by_name[name].append(answer != settled.answer)
    found = [
        OwnDifferences(name, len(differs), sum(differs), coefficients.wilson(sum(differs) / len(differs), len(differs)))
        for name, differs in sorted(by_name.items())
    ]
    return sorted(found, key=lambda each: -each.differing / each.n)

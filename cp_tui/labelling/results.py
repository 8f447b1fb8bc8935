"""What `status` reports of a corpus that is being labelled."""

from msgspec import Struct

from cp_tui.figures import Interval


class AgreementFigures(Struct):
    n: int  # units with at least two answers
    observed: float
    alpha: float | None  # Krippendorff's. None if only one answer was ever given.
    kappa: float | None
    observed_interval: Interval
    alpha_interval: Interval | None
    kappa_interval: Interval | None
    kappa_kind: str  # "Cohen" for two people, and "Fleiss" for more


class PairAgreement(AgreementFigures):
    annotators: tuple[str, ...]


class LabelAgreement(AgreementFigures):
    """On whether a unit has this label or not."""

    label: str
    answers: int  # that gave it


class Confusion(Struct):
    labels: tuple[str, ...]
    units: int


class OwnDifferences(Struct):
    """How often one person's answers differ from the settled ones."""

    annotator: str
    n: int
    differing: int
    interval: Interval


class CorpusAgreement(AgreementFigures):
    in_pilot: int  # of the n. The others are in the sample.
    pairs: list[PairAgreement]
    labels: list[LabelAgreement]
    confusions: list[Confusion]
    differences: list[OwnDifferences]


class Labeller(Struct):
    name: str
    simulated: bool
    labelled: int
    skipped: int
    median_seconds: float | None
    last_seen: str | None = None
    working_now: bool = False


class Certificate(Struct):
    most_wrong: int  # units, with the skipped ones
    bound: float  # the same, as a share of all units
    confidence: float  # over all attempts, or 1 where no sample was needed
    pool: int
    sample: int
    sampled_errors: int
    allowed_errors: int | None
    after_cut: int
    skipped: int
    text: str
    claim: str  # the sentences that open the text
    seed: int  # the sample's own
    attempts: int  # that drew a sample
    goal_met: bool
    recall: float | None  # what is certified of a label that is sought. `most_wrong` is then how many may be missed.


class Price(Struct):
    """An estimate of the work that is left under one bound."""

    error: float
    remaining: int  # answers
    remaining_range: tuple[int, int]
    minutes: int
    share_saved: float  # of all the answers that the corpus would take with no model


class WorkAhead(Struct):
    prices: list[Price]  # There are none once the sample is drawn, or where a label is sought.
    share_saved: float  # under the study's own goal
    saves_little: bool
    rule_of_thumb: bool  # The model has had no part in the estimates.
    option: str  # that of `label` which changes the goal
    confidence_if_changed: float | None  # of the new attempt that a change needs, once the sample is drawn


class LabellingStatus(Struct):
    units: int
    judged: int
    remaining: int  # answers
    stage: str
    certified: bool  # The work is finished, and no skips have raised the bound past the goal.
    file: str
    task: str
    check: bool
    error: float
    models: dict[str, str]
    remaining_is_exact: bool
    minutes: int
    simulated: int  # of those judged
    kept: int  # the distinct units for which a label from a file counts as a person's answer
    conflicts: int  # units that annotators labelled differently, and that no review has settled
    annotators: list[Labeller]
    certificate: Certificate | None
    unit: str  # "word", "row", "sentence" or "question"
    output: str  # a name to suggest for the labelled file
    reviewed: int
    to_review: int  # the conflicts, and the flagged units
    remaining_range: tuple[int, int]
    work_ahead: WorkAhead | None  # None once it is finished
    opinions: int  # all the answers that count, with skips and reviews, but not changes to them
    agreement: CorpusAgreement | None
    overlap: int
    pilot: int
    suggest: bool
    attempt: int
    awaited: list[str]  # sentences that say whom the study waits for
    rows_without_text: int
    unread: bool  # The model has still to read the table.
    several: bool
    goal: str  # in words
    find: str | None  # the label that is sought. This and the next two are None unless one is.
    recall: float | None
    found: int | None
    tuned_on: int | None  # the answers from which the fine-tuned encoder that is in use learned
    tunings: int  # how often the encoder has been fine-tuned, whether or not that helped
    could_vanish: list[str]  # after the freeze, the labels that have no more units than the bound allows errors
    withdrawn: str | None  # why an earlier certificate was withdrawn, until there is a new one
    label_counts: dict[str, int]  # how many of the judged units have each label, the commonest first

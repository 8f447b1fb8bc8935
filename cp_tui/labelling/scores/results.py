"""What `compare-models` finds for each label of a labelling. A figure is None where it has no units to rest on."""

from msgspec import Struct

from cp_tui.labelling.results import Interval, LabellingStatus


class LabelFigures(Struct):
    label: str
    counted: int  # the units that are given it
    share: float | None  # of the units that people would give it
    share_interval: Interval | None
    precision: float | None
    precision_interval: Interval | None
    recall: float | None
    recall_interval: Interval | None


class ConfusionCell(Struct):
    given: str
    true: str
    units: int  # an estimate


class SourceFigures(Struct):
    """For the labels of the export, or for those that the file came with."""

    units: int
    accuracy: float | None
    accuracy_interval: Interval | None
    labels: list[LabelFigures]
    confusion: list[ConfusionCell]


class ScreeningCounts(Struct):
    """Those of a PRISMA diagram. After the duplicates, each counts distinct records."""

    identified: int
    without_text: int
    duplicates: int
    not_read: int  # They were left out by the model, or are still to be read.
    screened: int
    excluded: int
    undecided: int
    included: int


class LabelResults(SourceFigures):
    claim: str
    cautions: list[str]
    provisional: bool  # The checking is not finished, so the export will still improve.
    file: SourceFigures | None
    prisma: ScreeningCounts | None
    labelling: LabellingStatus

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Settings:
    """A study or an export that lacks a setting has its default, so a new one needs no new format."""

    seed: int = 0
    training_share: float = 0.0
    hide_models: bool = False
    mode: str = "mark"
    guidelines: str = ""
    show_slurs: bool = False
    context: bool | None = None  # None where the study is older than the choice, and uses models as trained
    words: str = "all"  # or "content"
    to_come: dict[str, int] = field(default_factory=dict)  # by task, the items that a first run still lacks
    merged_spellings: dict[str, str] = field(default_factory=dict)  # for norms: what each written form counts as
    labels: list[tuple[str, str]] = field(default_factory=list)  # a lab's own, each with its description
    labels_task: str = "labels"  # the task that they are for
    column: str = ""  # of CoNLL-U, where that task is `tags`
    file_columns: dict[str, str] = field(default_factory=dict)  # the --columns with which `label` read its file
    file_sheet: str = ""  # and its --sheet
    encoder: str = ""  # This is the first encoder that read texts for those labels.
    int8: bool = False  # Whether the table is read in int8, and not in float32.
    erased: list[str] = field(default_factory=list)  # keyed hashes, which keep those people's work from coming back
    secret: str = ""  # the key for pseudonyms

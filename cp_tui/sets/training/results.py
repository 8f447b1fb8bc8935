"""What `train` returns."""

from msgspec import Struct


class Performance(Struct):
    """One model's figures on the held-out sentences."""

    accuracy: float
    coverage: float
    median_size: float | None  # Sizes are None where the set is everything.
    mean_size: float | None


class TaskFigures(Struct, kw_only=True):
    task: str
    noun: str  # what the task's sets hold
    confidence: float
    sentences: int
    trained: Performance
    shipped_name: str | None = None
    shipped: Performance | None = None
    # How many right answers the trained model ranks higher than the shipped one does, and how many lower
    wins: int = 0
    losses: int = 0


class TrainResult(Struct, kw_only=True):
    name: str
    device: str
    quick: bool = False
    hides_shipped: bool = False  # New studies take it in place of the shipped model of its name.
    split: str = "sentence"
    held_out: str = ""  # which sentences the figures are from
    tasks: list[TaskFigures] = []

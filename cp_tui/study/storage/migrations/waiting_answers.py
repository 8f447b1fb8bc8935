"""An answer that could not be saved waits in a file of its own, which a study's upgrade cannot reach."""

from cp_tui.study.storage.migrations.rows import Row


def upgraded_opinion(row: Row) -> Row:
    """Format 4 stored a label or none, and showed the model's suggestion in every stage but sampling."""
    if "label" not in row:
        return row
    upgraded = dict(row, suggested=row["stage"] != "sampling")
    label = upgraded.pop("label")
    upgraded["answer"] = {"label": label} if label else {"flagged": False}
    return upgraded

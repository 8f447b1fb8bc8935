"""Results as tables of text, which the terminal, HTML and LaTeX all show alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from cp_tui.text.display import counted, model_title

Result = dict[str, Any]


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1


def level(value: float) -> str:
    return f"{value * 100:.10g}%"


def share(value: float | None, digits: int = 1) -> str:
    return "-" if value is None else f"{value * 100:.{digits}f}"


def size(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2 if abs(value) >= 1.5 else 3}f}"


def _with_interval(value: float | None, interval: Sequence[float] | None, show: Callable[[Any], str]) -> str:
    return show(value) + (f" ({show(interval[0])}-{show(interval[1])})" if interval and value is not None else "")


def _digits(row: Result) -> int:
    return 2 if row.get("n", 0) > 10_000 else 1


def shares(row: Result, name: str) -> str:
    if name == "coverage" and row.get("everything") == 1:
        return "100 (trivially)"
    return _with_interval(row[name], row[f"{name}_interval"], lambda value: share(value, _digits(row)))


def mean_size(row: Result) -> str:
    return "everything" if row["everything"] else _with_interval(row["mean_size"], row["mean_size_interval"], size)


def _median(row: Result) -> str:
    return "-" if row["median_size"] is None else f"{row['median_size']:,.10g}"


def _targets(result: Result) -> dict[str, list[Result]]:
    return {target: [row for row in result["rows"] if row["target"] == target] for target in result["claims"]}


def _models(rows: Sequence[Result]) -> list[Result]:
    return list({row["model"]: row for row in rows}.values())


def headline(result: Result) -> list[Table]:
    tables = []
    for target, rows in _targets(result).items():
        provisional = ", provisional" if result.get("provisional") and target != "original" else ""
        title = f"{result['task']}, against {result['claims'][target]} (n = {rows[0]['n']:,}{provisional})"
        accuracy = [
            [
                model_title(row["model"]),
                shares(row, "accuracy"),
                share(row["ceiling"]),
                f"{row['calibration_items']:,} ({row['calibrated_on']})",
            ]
            for row in _models(rows)
        ]
        liked = any(row.get("accepted_share") is not None for row in rows)
        sets = [
            [
                level(row["confidence"]),
                model_title(row["model"]),
                shares(row, "coverage"),
                mean_size(row),
                _median(row),
            ]
            + [share(row["accepted_share"], 0) for _ in range(liked)]
            for row in sorted(rows, key=lambda row: row["confidence"])
        ]
        header = ["Level", "Model", "Coverage %", "Mean size", "Median"] + ["Accepted %"] * liked
        tables += [
            Table(title, ["Model", "Accuracy %", "Ceiling %", "Calibration items"], accuracy),
            Table("", header, sets, text_columns=2),
        ]
    return tables


def differences(result: Result) -> list[Table]:
    def signed(entry: Result | None, show: Callable[[float], str]) -> str:
        if not entry:
            return "-"
        interval = f" ({show(entry['interval'][0])} to {show(entry['interval'][1])})" if entry["interval"] else ""
        return f"{'+' * (entry['difference'] > 0)}{show(entry['difference'])}{interval}"

    tables = []
    for target in result["claims"]:
        chosen = [
            row
            for row in result["differences"]
            if (row["target"], row["confidence"]) == (target, result["main_confidence"])
        ]
        rows = [
            [" - ".join(map(model_title, row["models"])), name, signed(row[key], show)]
            for row in chosen
            for name, key, show in (
                ("accuracy, points", "accuracy", share),
                ("coverage, points", "coverage", share),
                ("mean size", "mean_size", size),
            )
        ]
        if rows:
            title = f"Paired differences for {target} at {level(result['main_confidence'])}"
            tables.append(Table(title, ["Models", "Figure", "Difference (95% interval)"], rows, text_columns=2))
    return tables


def criteria(result: Result) -> list[Table]:
    def expected(row: Result) -> str:
        return "-".join(share(end, _digits(row)) for end in row["expected_coverage"] or ()) or "-"

    def plain(value: float | None) -> str:
        return "-" if value is None else f"{value:,.3f}" if value < 100 else f"{value:,.0f}"

    tables = []
    for target, rows in _targets(result).items():
        overall = [
            [model_title(row["model"]), *(plain(row[name]) for name in ("credibility", "op", "of"))]
            for row in _models(rows)
        ]
        by_level = [
            [
                level(row["confidence"]),
                model_title(row["model"]),
                expected(row),
                *(share(row[name]) for name in ("empty", "pis", "acds")),
            ]
            for row in sorted(rows, key=lambda row: row["confidence"])
        ]
        tables += [
            Table(f"Further criteria for {target}", ["Model", "Credibility", "OP", "OF"], overall),
            Table(
                "",
                ["Level", "Model", "Expected coverage %", "Empty %", "PIS %", "ACDS %"],
                by_level,
                text_columns=2,
            ),
        ]
    return tables


def groups(result: Result) -> list[Table]:
    tables = []
    for target, grouping in dict.fromkeys((row["target"], row["by"]) for row in result["groups"]):
        chosen = [row for row in result["groups"] if (row["target"], row["by"]) == (target, grouping)]
        rows = [
            [name, f"{found[0]['n']:,}", *(shares(row, "coverage") for row in found)]
            for name in dict.fromkeys(row["group"] for row in chosen)
            for found in [[row for row in chosen if row["group"] == name]]
        ]
        title = f"Coverage % of {target} by {grouping}, at {level(result['main_confidence'])}"
        tables.append(
            Table(
                title,
                [grouping.capitalize(), "n", *(model_title(row["model"]) for row in _models(chosen))],
                rows,
            )
        )
    return tables


def recalibration(result: Result) -> Table:
    rows = []
    for row in result["rows"]:
        for when in ("before", "after"):
            if side := row[when]:
                start = (
                    [level(row["confidence"]), model_title(row["model"])]
                    if when == "before" or not row["before"]
                    else ["", ""]
                )
                threshold = "inf" if side["threshold"] is None else f"{side['threshold']:.2f}"
                sizes = [
                    "everything" if side["threshold"] is None else size(side["mean_size"]),
                    _median(side),
                ]
                rows.append(
                    [
                        *start,
                        when,
                        threshold,
                        *sizes,
                        shares(side, "coverage"),
                        share(side["accepted_share"], 0),
                    ]
                )
    header = ["Level", "Model", "", "Threshold", "Mean size", "Median", "Coverage %", "Acc. %"]
    kept = len(header) - all(row[-1] == "-" for row in rows)
    title = (
        f"{result['task']}, for {result['claim']}: {counted(result['calibration_items'], 'calibration item')}, "
        f"{result['test_items']:,} held out"
    )
    return Table(title, header[:kept], [row[:kept] for row in rows], text_columns=3)


def agreement(found: Result | None) -> str:
    if not found:
        return "Agreement cannot be measured: it needs items that two people have judged, with both yes and no."
    interval = f", 95% interval {found['interval'][0]:.2f} to {found['interval'][1]:.2f}" if found["interval"] else ""
    return f"Agreement: Krippendorff's alpha {found['alpha']:.2f}{interval}, over {counted(found['items'], 'item')}."

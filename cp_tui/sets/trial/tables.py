"""A trial's part of a report."""

from cp_tui.render import formatting
from cp_tui.render.report import Section, Table
from cp_tui.sets.trial.results import LEVEL, Effect, Trial, TrialProgress
from cp_tui.text.display import counted, model_title


def _estimate(effect: Effect) -> str:
    def show(value: float) -> str:
        return f"{value:.2f}x" if effect.measure == "time" else f"{100 * value:+.1f}"

    return show(effect.estimate) + (f" ({' to '.join(map(show, effect.interval))})" if effect.interval else "")


def trial_section(trial: Trial) -> Section:
    tables = [_arms(trial)]
    if trial.effects:
        tables.append(_effects(trial))
    note = trial.methods if trial.annotators else "The trial has no judgments yet."
    return Section(heading="Does help help?", tables=tables, notes=[note])


def _arms(trial: Trial) -> Table:
    title = f"Trial of help from {model_title(trial.model)}, round {trial.round}"
    lead = "Provisional: finish the round whatever these figures say." if trial.provisional else ""
    if trial.cut_short:
        lead = "Provisional: this trial was cut short, so chance findings may pass for real ones."
    columns = {
        "Arm": [arm.arm for arm in trial.arms],
        "Judgments": [f"{arm.judgments:,}" for arm in trial.arms],
        "Accuracy %": [formatting.share_with_interval(arm.accuracy, arm.accuracy_interval) for arm in trial.arms],
        "Median s": [formatting.seconds(arm.median_seconds) for arm in trial.arms],
        "Labels\nshown": [formatting.size(arm.mean_size) for arm in trial.arms],
        "Held the\nanswer %": [formatting.share(arm.coverage) for arm in trial.arms],
    }
    return Table.of_columns(title, columns, lead=lead)


def _effects(trial: Trial) -> Table:
    effects, people = trial.effects, counted(trial.annotators, "annotator")
    columns = {
        "Measure": ["Accuracy, points" if each.measure == "accuracy" else "Time, ratio" for each in effects],
        "Arms": [" vs ".join(each.arms) for each in effects],
        "Estimate (95% interval)": [_estimate(each) for each in effects],
        "Holm p": [f"{p:.4f}{' *' if p <= LEVEL else '  '}" for p in (each.adjusted_p_value for each in effects)],
    }
    remark = f"Within {people}. * marks a difference that is significant at 5% after Holm's correction."
    return Table.of_columns("", columns, text_columns=2, remarks=[remark])


def about_progress(trial: TrialProgress) -> str:
    ending = " It was cut short by retiring items, so its results stay provisional." if trial.cut_short else ""
    return (
        f"The trial in round {trial.round} has {trial.judgments:,} of {counted(trial.planned, 'planned judgment')}. "
        f"To detect a {trial.difference * 100:.0f}-point difference between arms {trial.power:.0%} of the time "
        f"takes {trial.needed:,}, if accuracy is about {trial.accuracy:.0%}.{ending}"
    )

"""A trial's tables."""

from cp_tui.evaluation.results.comparison import Comparison, StudyComparison
from cp_tui.evaluation.results.trial import Effect, Trial, TrialProgress
from cp_tui.evaluation.trial import LEVEL
from cp_tui.reports import formatting
from cp_tui.reports.formatting import Table
from cp_tui.text.display import counted, model_title


def _estimate(effect: Effect) -> str:
    def show(value: float) -> str:
        return f"{value:.2f}x" if effect.measure == "time" else f"{100 * value:+.1f}"

    return show(effect.estimate) + (f" ({' to '.join(map(show, effect.interval))})" if effect.interval else "")


def tables(trial: Trial) -> list[Table]:
    title = f"Trial of help from {model_title(trial.model)}, round {trial.round}"
    arms = [
        [
            arm.arm,
            f"{arm.judgments:,}",
            formatting.share_with_interval(arm.accuracy, arm.accuracy_interval),
            "-" if arm.median_seconds is None else f"{arm.median_seconds:.1f}",
            formatting.size(arm.mean_size),
            formatting.share(arm.coverage),
        ]
        for arm in trial.arms
    ]
    effects = [
        [
            "Accuracy, points" if effect.measure == "accuracy" else "Time, ratio",
            " vs ".join(effect.arms),
            _estimate(effect),
            f"{effect.adjusted_p_value:.4f}{' *' if effect.adjusted_p_value <= LEVEL else '  '}",
        ]
        for effect in trial.effects
    ]
    lead = "Provisional: finish the round whatever these figures say." if trial.provisional else ""
    remark = (
        f"Within {counted(trial.annotators, 'annotator')}. * marks a difference that chance explains poorly, at 5%."
    )
    return [
        Table(
            title,
            ["Arm", "Judgments", "Accuracy %", "Median s", "Labels\nshown", "Held the\nanswer %"],
            arms,
            lead=lead,
        ),
        Table("", ["Measure", "Arms", "Estimate (95% interval)", "Holm p"], effects, text_columns=2, remarks=[remark]),
    ][: 2 if effects else 1]


def trials_in(result: Comparison) -> list[Trial]:
    return result.trials if isinstance(result, StudyComparison) else []


def about_progress(trial: TrialProgress) -> str:
    return (
        f"The trial in round {trial.round} has {trial.judgments:,} of {counted(trial.planned, 'planned judgment')}. "
        f"To detect a {trial.difference * 100:.0f}-point difference between arms {trial.power:.0%} of the time "
        f"takes {trial.needed:,}, if accuracy is about {trial.accuracy:.0%}."
    )

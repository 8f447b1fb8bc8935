"""The Results tab of a round: which model is better, what each level costs, and what recalibrating buys."""

from dataclasses import replace
from fractions import Fraction

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from cp_tui import levels
from cp_tui.guarantees import guarantee_named
from cp_tui.render.report import PlotPanel, Point, ReferenceLine
from cp_tui.sets.comparing import plots, verdict
from cp_tui.sets.comparing.one_level import at_level, notes_at_level
from cp_tui.sets.comparing.results import StudyComparison, default_target, levels_in, targets_in
from cp_tui.sets.recalibrating.results import Recalibration
from cp_tui.study.rounds import calibrations, enough
from cp_tui.text.display import counted, dotted
from cp_tui.tui.bindings import key
from cp_tui.tui.desk import RESULTS, Desk
from cp_tui.tui.job import Job
from cp_tui.tui.screens.lead.browsing import BrowseScreen
from cp_tui.tui.screens.lead.new_round import NewRound
from cp_tui.tui.screens.lead.results import FIGURES, FILE_KEYS, WRITING, Figures, ResultsScreen
from cp_tui.tui.screens.lead.tab import LAST_KEYS, progress_line
from cp_tui.tui.text import BLANK_LINE, plain
from cp_tui.tui.widgets.heading import Headline
from cp_tui.tui.widgets.panel import Drawn, Panel
from cp_tui.tui.widgets.plot import PlotView
from cp_tui.tui.widgets.report import coloured, notes, prose, report_lines, table_lines

_RECALIBRATING, _UNDOING = "recalibrating", "undoing"
_COVERAGE, _SIZE = range(2)


class _RoundFigures(Figures):
    def __init__(self) -> None:
        super().__init__()
        self.comparison: StudyComparison | None = None
        self.target, self.level = "", 0.0
        self.change: Job | None = None  # the latest recalibration, until it is undone
        self.to_undo: list[int] = []  # the versions that were made here, the latest last
        self.shows_the_change = False


class RoundResults(ResultsScreen):
    BINDINGS = [
        key("r", "recalibrate", "recalibrate", "recalibrate the sets on the judgments so far"),
        key("u", "undo", "undo", "undo the latest recalibration"),
        key("u", "say_nothing_to_undo"),
        key("enter,escape", "show_the_plots", "plots", "go back to the plots", "enter"),
        key("+,=,right", "move_level(1)", "level", "show a higher or a lower level", "+ -"),
        key("-,left", "move_level(-1)"),
        key("t", "next_target", "target", "show the sets for another promise"),
        key("b", "browse", "browse", "browse the items behind these figures"),
        *FILE_KEYS,
        key("n", "another_round", "", "prepare another round"),
        *LAST_KEYS,
    ]
    ADVANCING = ("recalibrate", "undo")
    purposes = (FIGURES, _RECALIBRATING, _UNDOING, WRITING)
    about = """\
# What you see
Each model offers a set of answers for an item. A set covers the item if it keeps the promise at the top of the \
screen, and the level is how often it must. A higher level takes larger sets, and a better model keeps the promise \
with smaller ones.

These figures are measured on the test items, which are half of all. Brackets hold 95% intervals.

Recalibrating sizes the sets from your judgments instead of the corpus's own words. It takes effect from your next \
item, and can be undone."""
    figures: _RoundFigures

    def __init__(self, desk: Desk) -> None:
        figures = desk.memory.setdefault(RESULTS, _RoundFigures())
        assert isinstance(figures, _RoundFigures)
        super().__init__(desk, figures)

    def compose_body(self) -> ComposeResult:
        views = (PlotView(lambda: self._curves(_COVERAGE)), PlotView(lambda: self._curves(_SIZE)))
        self._plots = Horizontal(*views, id="plots")
        yield Vertical(Panel(self._draw_the_verdict, "verdict", has_scroll_keys=True), self._plots, id="body")

    def command_for_the_figures(self) -> list[str]:
        return ["compare-models", "--with-items", *self.about_the_study]

    def command_for_an_export(self, file: str) -> list[str]:
        return ["export", file, "--study", str(self.desk.study.path)]

    def usual_export(self) -> str:
        return f"{self.desk.study.path.stem}-judgments.csv"

    def take_the_figures(self, job: Job) -> None:
        figures = self.figures
        figures.comparison = comparison = job.result(StudyComparison)
        if figures.target not in targets_in(comparison):
            figures.target = default_target(comparison)
        if figures.level not in levels_in(comparison):
            figures.level = comparison.main_confidence

    def opened(self) -> None:
        self.tell(self._advice())

    def _advice(self) -> str:
        study, task = self.desk.study, self.desk.task
        if calibrations.rests_on_judgments(study, task):
            return ""
        have, needed = enough.first_calibration(study, task)
        if have >= needed:
            return "There are enough judgments to recalibrate. Press r to see what they buy."
        return f"A first calibration takes {counted(needed, 'judged item')}, and there are {have:,}."

    def catch_up(self) -> None:
        figures, change, undoing = self.figures, self.ended(_RECALIBRATING), self.ended(_UNDOING)
        if change and change.has_succeeded:
            figures.change, figures.shows_the_change = change, True
            made = change.result(Recalibration)
            figures.target = made.target
            if made.version and made.before:
                figures.to_undo.append(made.version)
            self.tell(f"Saved: these sets are now in use, as calibration {made.version}.")
        if undoing and undoing.has_succeeded:
            figures.change, figures.shows_the_change = None, False
            figures.to_undo.pop()
            self.tell(" ".join(undoing.said))
        for job in filter(None, (change, undoing)):
            self.update_now()
            if job.error:
                self.tell(job.error, failed=True)
        super().catch_up()

    # Keys

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        match action:
            case "undo":
                return bool(self.figures.to_undo)
            case "show_the_plots":
                return self.figures.shows_the_change
            case "move_level" | "next_target" | "browse":
                return self._shows_the_plots
        return super().check_action(action, parameters)

    def action_recalibrate(self) -> None:
        self.require_ended(_RECALIBRATING, _UNDOING)
        self.tell("")
        self.start(_RECALIBRATING, "Recalibrating", "recalibrate", *self.about_the_study)

    def action_undo(self) -> None:
        self.require_ended(_RECALIBRATING, _UNDOING)
        self.tell("")
        command = ["calibrations", "--undo", str(self.figures.to_undo[-1]), "--study", str(self.desk.study.path)]
        self.start(_UNDOING, "Undoing", *command)

    def action_say_nothing_to_undo(self) -> None:
        self.require_ended(_RECALIBRATING, _UNDOING)
        self.tell("There is nothing from this sitting to undo. See `cp-tui calibrations`.")

    def action_show_the_plots(self) -> None:
        self.figures.shows_the_change = False
        self.tell("")

    def action_move_level(self, step: int) -> None:
        assert self.figures.comparison
        every = levels_in(self.figures.comparison)
        self.figures.level = every[max(0, min(every.index(self.figures.level) + step, len(every) - 1))]

    def action_next_target(self) -> None:
        assert self.figures.comparison
        every = targets_in(self.figures.comparison)
        self.figures.target = every[(every.index(self.figures.target) + 1) % len(every)]
        self.tell(f"The target {self.figures.target} is for {guarantee_named(self.figures.target).serves}.")

    async def action_browse(self) -> None:
        figures = self.figures
        assert figures.comparison
        await self.host.open_screen(BrowseScreen(self.desk, figures.comparison, figures.target, figures.level))

    async def action_another_round(self) -> None:
        await self.host.open_screen(NewRound(self.desk.study, self.desk.task))

    # Drawing

    @property
    def _shows_the_plots(self) -> bool:
        return bool(self.figures.comparison) and not self.figures.shows_the_change

    def headline(self) -> Headline:
        figures, headline = self.figures, super().headline()
        if not figures.comparison or figures.shows_the_change:
            return headline
        promise = figures.comparison.promises[figures.target]
        main, shown = (levels.percent(Fraction(str(it))) for it in (figures.comparison.main_confidence, figures.level))
        state = dotted(figures.target, "provisional" if figures.comparison.provisional else "")
        return headline._replace(state=state, promise=promise.replace(main, shown))

    def redraw(self) -> None:
        self._plots.display = self._shows_the_plots
        self.set_class(not self._shows_the_plots, "-words-only")
        super().redraw()

    def _draw_the_verdict(self, width: int, _height: int) -> Drawn:
        figures = self.figures
        comparison, job, caption = figures.comparison, figures.job, "Which model is better"
        progress = progress_line(self.jobs_at_work[-1]) if self.jobs_at_work else BLANK_LINE
        if figures.shows_the_change and figures.change and figures.change.report:
            caption, models = "What the judging bought", list(figures.change.result(Recalibration).items_by_model)
            return Drawn(coloured(report_lines(figures.change.report, width), models), plain(caption), progress)
        if job and job.error:
            return Drawn(prose([job.error], width), plain("There are no results yet"), progress)
        if not comparison or not job or not job.report:
            return Drawn([progress or plain("Open this tab again to work out the results.", "dim")], plain(caption))
        sentences = verdict.sentences(comparison, figures.target)
        lines = [
            # The verdict's last sentence gives sizes, which at another level would not be those of the table.
            *prose(sentences if figures.level == comparison.main_confidence else sentences[:-1], width),
            *table_lines(at_level(comparison, figures.target, figures.level), width),
            *notes(notes_at_level(comparison, figures.target, figures.level), width),
        ]
        return Drawn(coloured(lines, comparison.models), plain(caption), progress)

    def _curves(self, which: int) -> PlotPanel | None:
        figures = self.figures
        if not figures.comparison:
            return None
        panel = plots.curves_plot(figures.comparison, figures.target).panels[which]
        heights = [point.y for series in panel.series for point in series.points]
        if not heights:
            return panel
        level = 100 * figures.level
        shown = ReferenceLine("the level on show", Point(level, min(heights)), Point(level, max(heights)))
        caption = "Covered %, by level" if which == _COVERAGE else "Mean set size (log), by level"
        return replace(panel, caption=caption, references=[*panel.references, shown])

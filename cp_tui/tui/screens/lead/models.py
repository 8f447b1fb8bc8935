"""The Models tab: the models that there are, and training one, with its curves."""

from collections.abc import Sequence
from dataclasses import replace

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content

from cp_tui.errors import CpTuiError
from cp_tui.notices import Reading
from cp_tui.render.report import Axis, PlotPanel, Point, Series
from cp_tui.sets.training import inventory
from cp_tui.text.display import dotted
from cp_tui.tui.bindings import key
from cp_tui.tui.desk import MODELS, Desk
from cp_tui.tui.helper_process import about
from cp_tui.tui.job import Job
from cp_tui.tui.screens.lead.tab import LAST_KEYS, TabScreen, progress_line
from cp_tui.tui.text import BLANK_LINE, fit, plain
from cp_tui.tui.themes import model_style
from cp_tui.tui.widgets.heading import Headline
from cp_tui.tui.widgets.panel import Drawn, Panel, clickable
from cp_tui.tui.widgets.plot import PlotView
from cp_tui.tui.widgets.report import coloured, prose, report_lines

_TRAINING, _DEVICE = "training", "device"
_ADAPTER, _LOSS = "adapter", "loss"
_ORIGINS = {"shipped": "shipped", "trained": "trained here", "study": "the study's own"}


class _Bench:
    """What outlasts the screen."""

    def __init__(self) -> None:
        self.run: Job | None = None
        self.cursor, self.device = 0, ""


def _curves(readings: Sequence[Reading], of_the_loss: bool) -> PlotPanel:
    """Those of the latest stage."""
    latest = [each for each in readings if each.stage == readings[-1].stage]
    names = dict.fromkeys(name for each in latest for name in each.figures if (name == _LOSS) == of_the_loss)
    scale, series = 1 if of_the_loss else 100, []
    for name in names:
        points = [Point(each.step, scale * each.figures[name]) for each in latest if name in each.figures]
        series.append(
            Series(name, f"{name.removesuffix(' accuracy')} {points[-1].y:.{2 if of_the_loss else 1}f}", points)
        )
    return PlotPanel("Loss, by step" if of_the_loss else "Accuracy %, by step", Axis(), Axis(), series)


class ModelsScreen(TabScreen):
    BINDINGS = [
        key("up", "step(-1)", "choose", shown_as="up down"),
        key("down", "step(1)"),
        key("t", "train_quickly", "train quickly", "train the chosen recipe in a small run, to see that it works"),
        key("f", "train_in_full", "in full", "train the chosen recipe in full, which may take hours"),
        key("r", "resume", "resume", "resume the chosen recipe's run where it stopped"),
        key("c", "turn_over", "curves", "turn between the run's result and its curves"),
        *LAST_KEYS,
    ]
    ADVANCING = ("train_quickly", "train_in_full", "resume")
    tab = MODELS
    purposes = (_TRAINING,)
    about = """\
# What you see
A dot marks the models that this study uses. A study keeps its models until you prepare a round with others.

A recipe says how to train a model. A quick run takes a minute or two, and gives a weak model under a name of its \
own. The adapter learns from this study's judgments instead of the corpus.

A run goes on while you use the other tabs. If you stop it or quit, it can be resumed."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        bench = desk.memory.setdefault(MODELS, _Bench())
        assert isinstance(bench, _Bench)
        self._bench, self._wants_curves = bench, False
        self._take_stock()

    def _take_stock(self) -> None:
        self._models = inventory.models(self.desk.study)
        self._recipes = [each for each in inventory.recipes() if not each.needs_a_file]

    def compose_body(self) -> ComposeResult:
        lists = Horizontal(Panel(self._draw_the_models, "models"), Panel(self._draw_the_recipes, "recipes"), id="lists")
        self._run_panel = Panel(self._draw_the_run, "verdict", has_scroll_keys=True)
        self._plots = Horizontal(PlotView(lambda: self._plot(True)), PlotView(lambda: self._plot(False)), id="plots")
        yield Vertical(lists, self._run_panel, self._plots, id="body")

    def opened(self) -> None:
        if not self._bench.device and _DEVICE not in self.desk.jobs:
            self.start(_DEVICE, "", "train", "--which-device", may_use_a_gpu=True)

    def catch_up(self) -> None:
        found, run = self.ended(_DEVICE), self.ended(_TRAINING)
        if found:
            self._bench.device = found.error or found.latest
        if run:
            self._take_stock()
            self.tell("Stopped. Press r to resume it." if run.was_cancelled and self._resumable else "")

    # Keys

    @property
    def _recipe(self) -> inventory.RecipeEntry:
        return self._recipes[self._bench.cursor]

    @property
    def _resumable(self) -> bool:
        return self._recipe.resumable or self._recipe.quick_resumable

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        run = self._bench.run
        match action:
            case "train_quickly":
                return not self.jobs_at_work and self._recipe.name != _ADAPTER
            case "train_in_full" | "step" | "choose":
                return not self.jobs_at_work
            case "resume":
                return not self.jobs_at_work and self._resumable
            case "turn_over":
                return bool(run and run.report and run.readings)
        return super().check_action(action, parameters)

    def reworded(self, binding: Binding) -> Binding:
        if binding.action == "cancel":
            return replace(binding, description="stop", tooltip="stop the run; it can be resumed")
        if binding.action == "train_in_full" and self._recipe.name == _ADAPTER:
            return replace(binding, description="learn from the judgments", tooltip="train on this study's judgments")
        if binding.action == "turn_over" and self._wants_curves:
            return replace(binding, description="result")
        return binding

    def action_step(self, rows: int) -> None:
        self._bench.cursor = (self._bench.cursor + rows) % len(self._recipes)

    def action_choose(self, number: int) -> None:
        self._bench.cursor = number

    def action_train_quickly(self) -> None:
        self._train("--quick")

    def action_train_in_full(self) -> None:
        if self._recipe.resumable:
            raise CpTuiError(
                "An earlier run of it is unfinished, and a new one would discard it.", "Press r to resume."
            )
        self._train()

    def action_resume(self) -> None:
        last_was_quick = self._bench.run and "quick" in self._bench.run.title
        is_quick = self._recipe.quick_resumable and (last_was_quick or not self._recipe.resumable)
        self._train("--resume", *(["--quick"] if is_quick else []))

    def _train(self, *flags: str) -> None:
        name = self._recipe.name
        of_the_study = about(self.desk.study, self.desk.task) if name == _ADAPTER else []
        title = f"Training {name}{' quickly' if '--quick' in flags else ''}"
        self._bench.run = self.start(_TRAINING, title, "train", name, *flags, *of_the_study, may_use_a_gpu=True)
        self._wants_curves = False
        self.tell("It goes on while you use the other tabs.")

    def action_turn_over(self) -> None:
        self._wants_curves = not self._wants_curves

    def action_scroll(self, key: str) -> None:
        self._run_panel.scroll_by_key(key)

    # Drawing

    def headline(self) -> Headline:
        return super().headline()._replace(promise=self._bench.device)

    @property
    def _shows_curves(self) -> bool:
        run = self._bench.run
        return bool(run and run.readings and not run.error and (self._wants_curves or not run.report))

    def redraw(self) -> None:
        self._plots.display = self._shows_curves
        self.update_classes({"-words-only": not self._shows_curves, "-has-a-run": bool(self._bench.run)})
        super().redraw()

    def _plot(self, of_the_loss: bool) -> PlotPanel | None:
        return _curves(self._bench.run.readings, of_the_loss) if self._bench.run else None

    def _draw_the_models(self, width: int, _height: int) -> Drawn:
        room, lines = min(width // 2 + 4, max(len(each.title) for each in self._models) + 1), []
        for each in self._models:
            name = fit(plain(each.title, f"bold {model_style(each.name)}" if each.in_use else ""), room)
            facts = dotted(_ORIGINS[each.origin], "" if each.is_downloaded else "not downloaded")
            mark = ("● " if each.in_use else "  ", "$success")
            lines.append(fit(Content.assemble(mark, name, " ", plain(facts, "dim")), width))
        return Drawn(lines, plain("Models"), plain("● in use", "dim"))

    def _draw_the_recipes(self, width: int, _height: int) -> Drawn:
        lines = []
        for number, each in enumerate(self._recipes):
            is_chosen = number == self._bench.cursor
            is_unfinished = each.resumable or each.quick_resumable
            state = "  stopped" if is_unfinished and not self.jobs_at_work else ""
            mark = ("> " if is_chosen else "  ", "bold $accent")
            line = fit(Content.assemble(mark, plain(each.name), plain(state, "dim")), width)
            lines.append(clickable(line.stylize_before("on $row") if is_chosen else line, f"choose({number})"))
        return Drawn(lines, plain("Recipes to train"), in_view=self._bench.cursor)

    def _draw_the_run(self, width: int, _height: int) -> Drawn:
        run = self._bench.run
        if not run:
            return Drawn(prose([self._recipe.description], width), plain(f"The recipe {self._recipe.name}"))
        if run.is_running:
            lines = [progress_line(run)]
        elif run.report and not self._wants_curves:
            lines = coloured(report_lines(run.report, width), (each.name for each in self._models if each.in_use))
        else:
            lines = prose([run.error or ("It was stopped." if run.was_cancelled else "It is finished.")], width)
        stage = plain(run.readings[-1].stage, "dim") if self._shows_curves else BLANK_LINE
        return Drawn(lines, plain(run.title), stage)

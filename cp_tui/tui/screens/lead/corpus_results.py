"""The Results tab of a labelling: its stage, the work left, each label's share and the certificate."""

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from cp_tui.labelling.results import LabellingStatus
from cp_tui.labelling.status.report import outcome, price_section, title
from cp_tui.progress.results import Status
from cp_tui.text.display import abridged, dotted
from cp_tui.tui.desk import RESULTS, Desk
from cp_tui.tui.screens.lead.results import FIGURES, FILE_KEYS, WRITING, Figures, ResultsScreen
from cp_tui.tui.screens.lead.tab import LAST_KEYS, progress_line
from cp_tui.tui.text import bar, chance, fit, plain
from cp_tui.tui.widgets.heading import Headline
from cp_tui.tui.widgets.panel import Drawn, Panel
from cp_tui.tui.widgets.report import prose, section_lines, spaced

_WIDEST_NAME, _WIDEST_BAR = 40, 50


class CorpusResults(ResultsScreen):
    BINDINGS = [*FILE_KEYS, *LAST_KEYS]
    purposes = (FIGURES, WRITING)
    about = """\
# What you see
The upper panel says how far the labelling has come, estimates the work that each bound would take, and in the end \
gives the certificate. The lower one counts people's answers. They are asked mostly about doubtful cases, so the \
shares are not those of the whole corpus. Once the sample is answered, the report estimates those."""

    def __init__(self, desk: Desk) -> None:
        figures = desk.memory.setdefault(RESULTS, Figures())
        assert isinstance(figures, Figures)
        super().__init__(desk, figures)

    def compose_body(self) -> ComposeResult:
        self._shares = Panel(self._draw_the_shares, has_scroll_keys=True)
        self._verdict = Panel(self._draw_the_verdict, "verdict", has_scroll_keys=True)
        yield Vertical(self._verdict, self._shares, id="body")

    @property
    def _status(self) -> LabellingStatus | None:
        job = self.figures.job
        return job.result(Status).labelling if job and job.has_succeeded else None

    def command_for_the_figures(self) -> list[str]:
        return ["status", "--study", str(self.desk.study.path)]

    def command_for_an_export(self, file: str) -> list[str]:
        return ["export", "--labelled", file, "--study", str(self.desk.study.path)]

    def usual_export(self) -> str:
        from cp_tui.study.labelling import corpus

        return corpus.require(self.desk.study).format.output

    def action_scroll(self, key: str) -> None:
        self._verdict.scroll_by_key(key)
        self._shares.scroll_by_key(key)

    def headline(self) -> Headline:
        status, headline = self._status, super().headline()
        if not status:
            return headline
        done = status.opinions / max(1, status.opinions + status.remaining)
        state = dotted(status.stage, status.remaining and f"{status.remaining:,} left")
        return headline._replace(state=state, done=done, promise=title(status))

    def _draw_the_verdict(self, width: int, _height: int) -> Drawn:
        status, job = self._status, self.figures.job
        lines = prose([outcome(status), *status.awaited] if status else [job.error] if job else [], width)
        if status:
            lines = spaced([lines, section_lines(price_section(status), width)])
        caption = "The certificate" if status and status.certified else "How far it has come"
        return Drawn([*lines, *map(progress_line, self.jobs_at_work)], plain(caption))

    def _draw_the_shares(self, width: int, _height: int) -> Drawn:
        status = self._status
        counts = status.label_counts if status else {}
        caption = plain("Each label's share of people's answers")
        if not counts:
            return Drawn([plain("No label has been given yet." if status else "", "dim")], caption)
        total, most = sum(counts.values()), max(counts.values())
        room = min(_WIDEST_NAME, width // 2, max(plain(name).cell_length for name in counts))
        cells, lines = min(_WIDEST_BAR, width - room - 15), []
        for name, count in counts.items():
            figures = f" {count:>7,} {chance(count / total):>4} "
            drawn = (bar(count / most, cells), "$primary")
            lines.append(Content.assemble(fit(plain(abridged(name, room)), room), figures, drawn))
        return Drawn(lines, caption, plain("not the whole corpus's shares", "dim"))

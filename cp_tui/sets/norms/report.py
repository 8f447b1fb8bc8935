"""The report of `norms`."""

from cp_tui.render.report import Report, Section, Table
from cp_tui.sets.norms.norming import Norms
from cp_tui.text.display import counted, model_title


def norms_report(result: Norms) -> Report:
    rows = []
    for name, found in result.correlations.items():
        interval = " to ".join(f"{end:.3f}" for end in found.interval) if found and found.interval else "too few"
        rows.append([model_title(name), f"{found.r:.3f}" if found else "-", interval])
    lead = f"Each model's surprisal against people's (-log2 cloze), over the same {counted(result.pairs, 'answer')}."
    table = Table("", ["Model", "Pearson's r", "95% interval"], rows, lead=lead)
    return Report(
        title=f"Norms for {counted(result.sentences, 'sentence')}.",
        sections=[Section(tables=[table], notes=result.notes)],
    )

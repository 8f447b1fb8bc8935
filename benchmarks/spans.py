"""The work that a certificate takes for entities, answer spans and pairs, and the keys that an entity takes.

python -m benchmarks.spans DATA [ewt] [started] [ncbi] [memory] [answers] [pairs] [--development] [--seeds 3]

DATA has the folders entities, squad and pairs, for the data sets that docs/reference/results.md names.
"""

import argparse
import resource
import subprocess
import tempfile
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import corpus_studies as studies
from cp_tui.annotation.answers import Entities
from cp_tui.formats import format_for
from cp_tui.kinds.entities.marks import Marks
from cp_tui.study.labelling import opinions
from cp_tui.study.labelling.progress import LabellingState
from cp_tui.study.labelling.queue import Waiting
from cp_tui.study.labelling.sitting import CorpusSitting
from cp_tui.study.labelling.standing import standing
from cp_tui.study.storage.file import Study
from cp_tui.tables.understanding import ReadOptions
from cp_tui.tui.widgets.selection import Selection
from tests.support.certifying import said_that
from tests.support.terminal import CP_TUI

RUNS = 500


def certify(name, file, flags, options, folder):
    """Each seed's freeze is also finished with other samples, to count the runs that end past the bound."""
    shares, past = [], []
    for seed in range(options.seeds):
        studies.run("label", file, *flags, "--seed", seed, "--study", path := folder / f"{name}-{seed}.db")
        studies.run("simulate", file, "--study", path)
        with Study.open(path) as study:
            state = LabellingState(study)
        labelling, freeze, generator = state.labelling, state.freeze, np.random.default_rng(seed)
        documents = format_for(file, labelling.task).read(file, labelling.task, ReadOptions(), True)
        truth = [labelling.kind.answer(each.labels_in("")[0]) for each in documents]
        units = freeze.suggestions.units
        wrong = np.array([freeze.suggestions.answer(place) != truth[units[place]] for place in range(freeze.pool)])
        for _ in range(-(-RUNS // options.seeds)):
            sample = np.sort(generator.choice(freeze.pool, len(freeze.sample), replace=False))
            answers = {units[place]: said_that(truth[units[place]]) for place in sample}
            unjudged = np.setdiff1d(np.arange(standing(replace(freeze, sample=sample.tolist()), answers).cut), sample)
            shares.append(1 - len(unjudged) / labelling.units)
            past.append(wrong[unjudged].sum() > labelling.most_wrong)
    low, high = np.quantile(shares, (0.1, 0.9))
    print(
        f"{name}, {labelling.units:,} {labelling.noun}s: {np.mean(shares):.1%} judged ({low:.1%}-{high:.1%}), "
        f"{labelling.units - freeze.pool:,} to learn from; {sum(past[:RUNS])} of {RUNS} runs past the bound",
        flush=True,
    )
    return path


def _entities(name, files, types, options, folder, *flags):
    (file := folder / f"{name}.iob2").write_text("".join((options.data / "entities" / it).read_text() for it in files))
    (labels := folder / "types.txt").write_text(types)
    return certify(name, file, ("--task", "entities", "--labels", labels, "--error", "5%", *flags), options, folder)


def _ewt(options, folder, *flags):
    files = ["en_ewt-ud-dev.iob2", *["en_ewt-ud-test.iob2"] * (not options.development)]
    return _entities("EWT", files, "PER\nLOC\nORG\n", options, folder, *flags)


def ewt(options, folder):
    _keys(_ewt(options, folder, "--suggest"))


def started(options, folder):
    _ewt(options, folder, "--models", "dslim/bert-base-NER")


def memory(options, folder):
    """The text is repeated, so that the encoder's cache spares hours."""
    (labels := folder / "types.txt").write_text("Disease\n")
    for times in (1, 8):
        text = (options.data / "entities" / "ncbi-disease-train.tsv").read_text()
        (file := folder / f"{times}.iob2").write_text(f"{text}\n" * times)
        command = [*CP_TUI, "label", file, "--task", "entities", "--labels", labels, "--study", folder / f"{times}.db"]
        said = subprocess.run(command, check=True, capture_output=True, text=True).stderr.splitlines()[0]
        print(
            f"{said} The peak is {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 10**9:.2f} GB.",
            flush=True,
        )


def ncbi(options, folder):
    _entities("NCBI", [f"ncbi-disease-{'devel' if options.development else 'train'}.tsv"], "Disease\n", options, folder)


def _before_any_key(draft):
    marks = Marks(draft, Selection(draft.query.text, draft.query.spans))
    marks.typing = False
    if marks.entities:
        marks.selection.cover(*marks.entities[0][:2])
    return marks


def _pressed(view, keys, label):
    """A copy of the marks after some keys, as their view would apply them. "digit" is the key of that label."""
    view = copy(view)
    view.draft, view.selection = copy(view.draft), copy(view.selection)
    for name in keys:
        if name in ("left", "right", "home", "end"):
            view.typing = False
            view.selection.move(name)
            view.snap()
        elif name == "enter":
            view.typing = False
        elif view.typing:
            typed = view.selection.typed + ("1" if name == "digit" else name if len(name) == 1 else "")
            view.selection.jump(typed, onwards=name == "tab")
            view.snap()
        elif name == "t":
            view.typing = True
            view.selection.begin_a_jump()
        elif name.endswith("tab"):
            view.go_to_the_next_likely(backwards=name != "tab")
        elif name == "digit":
            view.mark(label)
        elif name == "x":
            view.unmark()
        else:
            view.stretch(name)
    return view


def _next_change(view, wanted):
    """The first entity that is missing, or that is marked where none is wanted."""
    present = set(view.draft.marked.entities)
    surplus = [it for it in present if not any(_overlap(it, other) for other in wanted.entities)]
    return min([*surplus, *set(wanted.entities) - present])


def _overlap(one, other):
    return one[0] < other[1] and other[0] < one[1]


def _presses(state, target, is_first):
    """The keys worth trying: a jump comes first or not at all, and only a selection on the target is edited."""
    found = [("right",), ("left",), ("tab",), ("shift+tab",), ("end",), ("home",), *[("enter",)] * state.typing]
    if _overlap(state.selection.span, target):
        found += [(key,) for key in (*"><[]x", "digit")]
    return found + [("t", *target.words[:length].lower()) for length in range(1, 7) if is_first]


def _shortest_way(view, wanted):
    """The view after the fewest keys that make the next change, and their number."""
    target, before = _next_change(view, wanted), set(view.draft.marked.entities)
    by_cost, least = {0: [view]}, {}
    for cost in range(200):
        for state in by_cost.get(cost, ()):
            there = [it for it in state.draft.marked.entities if _overlap(it, target)]
            if there == [target] * (target in wanted.entities) and not state.typing:
                return state, cost
        for state in by_cost.get(cost, ()):
            for keys in _presses(state, target, not cost):
                after = _pressed(state, keys, target.label)
                changed, (start, end) = before ^ set(after.draft.marked.entities), after.selection.span
                is_local = (not changed or _overlap((start, end), target)) and all(
                    _overlap(it, target) and it not in before & set(wanted.entities) for it in changed
                )
                mark = (start, end, after.draft.marked, after.typing and after.selection.typed)
                if is_local and end - start < len(target.words) + 60 and cost + len(keys) < least.get(mark, 1_000):
                    least[mark] = cost + len(keys)
                    by_cost.setdefault(cost + len(keys), []).append(after)
    raise RuntimeError(f"No way to {target}")


def _fewest_keys(view, wanted):
    """A shortest way to each change in turn, by searching the view's keys. Enter counts too."""
    count = 1
    while view.draft.marked != wanted:
        view, cost = _shortest_way(view, wanted)
        count += cost
    return count


def _keys(path, most=150):
    """On sentences that were asked with a proposal: from blank, and correcting that proposal."""
    with Study.open(path) as study:
        sitting = CorpusSitting(study, LabellingState(study).labelling, "counter")
        given = [each for each in opinions.history(study) if each.suggested]
        totals, chosen = np.zeros(3), given[:: max(1, len(given) // most)]
        for opinion in chosen:
            draft = sitting.draft_of(Waiting(opinion.unit, opinion.stage, opinion.offered))
            views = [_before_any_key(each) for each in (replace(draft, marked=Entities(())), draft)]
            totals += (len(opinion.answer.entities), *(_fewest_keys(view, opinion.answer) for view in views))
    blank, corrected = totals[1:] / totals[0]
    print(
        f"Keys for each of {totals[0]:.0f} entities in {len(chosen)} sentences: {blank:.1f} from blank, "
        f"{corrected:.1f} correcting"
    )


def answers(options, folder):
    file = options.data / "squad" / "xquad.en.json"
    certify("XQuAD", file, ("--task", "answers", "--error", "10%"), options, folder)
    studies.run("prepare", "--task", "answers", "--from", file, "--study", study := folder / "sets.db")
    print(studies.run("compare-models", "--details", "--target", "original", "--study", study))


def pairs(options, folder):
    (labels := folder / "labels.txt").write_text("entailment\nneutral\ncontradiction\n")
    file = options.data / "pairs" / f"sick-{'trial' if options.development else 'test'}.csv"
    certify("SICK", file, ("--labels", labels, "--error", "5%"), options, folder)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ewt, started, ncbi, memory, answers, pairs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--development", action="store_true", help="Use only the files that choices are made on.")
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_intermixed_args()
    for name in given.parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](given, Path(scratch))

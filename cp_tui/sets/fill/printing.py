"""What `fill` prints, a blank at a time, so that a long text takes no more memory than a short one."""

import sys
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction

import msgspec
import simplejson
from msgspec.structs import replace
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from cp_tui.render.console import print_line
from cp_tui.sets.fill import in_words
from cp_tui.sets.fill.filling import Filling
from cp_tui.sets.fill.results import Blank, Origin, PredictionSet
from cp_tui.tasks import Task
from cp_tui.text.context import SENTENCE
from cp_tui.text.display import counted, model_title, printable
from cp_tui.text.slurs import masked

_EXCEPTIONS = "That leaves out any set that is marked as having no guarantee."


def about_calibrations(origins: Mapping[str, Origin], level: Fraction) -> list[str]:
    names = defaultdict(list)
    for name, origin in origins.items():
        if origin.sized_on:
            names[in_words.sized_elsewhere(origin, level)].append(name)
        else:
            names[f"using {origin.description}.\n{origin.claim} {_EXCEPTIONS}"].append(name)
    lines = [f"{', '.join(alike)}: {about}" for about, alike in names.items()]
    lines += dict.fromkeys(origin.advice for origin in origins.values() if origin.advice)
    shares = [f"{name} {origin.not_empty:.0%}" for name, origin in origins.items() if origin.not_empty is not None]
    measured = [f"{name} {each.measured:.1%}" for name, each in origins.items() if each.measured is not None]
    if measured:
        lines.append(f"Coverage of such sets, as measured on Brown's test documents: {', '.join(measured)}.")
    return [*lines, f"Sets that are not empty, on its items: {', '.join(shares)}."] if shares else lines


def print_json(result: Filling) -> None:
    about = msgspec.to_builtins(result.about)
    del about["blanks"]
    sys.stdout.write(f'{simplejson.dumps(about).removesuffix("}")}, "blanks": [')
    for number, blank in enumerate(result.blanks):
        sys.stdout.write((", " if number else "") + _as_json(blank))
    print("]}", flush=True)


def _as_json(blank: Blank) -> str:
    """msgspec writes a set's thousands of members ten times as fast, but it cannot escape what is not ASCII."""
    fields = msgspec.to_builtins(replace(blank, sets={}))
    for name, found in blank.sets.items():
        encoded = msgspec.json.encode(found.labels)
        members = simplejson.RawJSON(encoded.decode()) if encoded.isascii() else msgspec.to_builtins(found.labels)
        fields["sets"][name] = msgspec.to_builtins(replace(found, labels=[])) | {"labels": members}
    return simplejson.dumps(fields)


def _how_hard(found: PredictionSet, origin: Origin) -> str:
    where = " in Brown" if origin.sized_on else ""
    return f"On items this hard{where}, {found.held_when_as_hard:.0%} of sets have kept the promise."


def print_filled(result: Filling, task: Task, show_slurs: bool) -> None:
    if "option1" not in task.scope.fields:
        print_line(result.about.text, "bold")
    for number, blank in enumerate(result.blanks, start=1):
        caution = in_words.caution(blank, result.about)
        seen = "" if blank.context == SENTENCE else f", read with its {blank.context}"
        if blank.options:
            print_line(blank.sentence, "bold")
            for place, option in enumerate(blank.options, start=1):
                print_line(f"  {place}. {option}")
        if blank.around:
            print_line(f"  {blank.word or f'Blank {number}'}{seen}{caution}: {blank.around}")
        elif caution:
            print_line(f" {caution}")
        if blank.assumed:
            print_line(f"  Assumed that {blank.assumed}. --no-final-stop leaves it open.", "dim")
        for name, found in blank.sets.items():
            labels = [member.label if show_slurs else masked(member.label) for member in found.labels]
            size = "everything" if found.size is None else counted(found.size, task.labels.noun)
            unlisted = (found.size or 0) - len(labels)
            rest = f", and {unlisted:,} more (--top 0 lists all)" if unlisted else ""
            members = found.reason or ", ".join(labels) + rest
            text = Text.assemble((f"{model_title(name)}, {size}: ", "bold"), printable(members))
            if found.difficulty:
                text.append(f"\nDifficulty {found.difficulty}, of five grades.", "dim")
            if found.held_when_as_hard is not msgspec.UNSET:
                text.append(f"\n{_how_hard(found, result.about.calibrations[name])}", "dim")
            if found.likeliest and not found.labels:
                text.append(f"\nLikeliest: {printable(found.likeliest.label)} ({found.likeliest.probability:.2f})")
            for each in found.scored or ():
                figures = "beyond this model"
                if each.surprisal is not None:
                    figures = f"{each.surprisal:.2f} bits, probability {each.probability:.3g}"
                text.append(f"\n  {printable(each.label)}: {figures}, {'in' if each.in_set else 'outside'} the set")
            Console().print(Padding(text, (0, 0, 0, 4), expand=False))
    print_line()

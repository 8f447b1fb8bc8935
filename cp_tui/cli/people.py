"""The commands that mend a study: who counts, and which items do."""

from pathlib import Path

import click

from cp_tui import paths
from cp_tui.cli import options
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.study.people import names, roster
from cp_tui.study.people.names import RESERVED_NAMES, annotator_name
from cp_tui.study.rounds import calibrations, retirements, reviews, rounds
from cp_tui.study.storage.file import Study
from cp_tui.text.display import counted, printable

_OUT_OF_REACH = """\
Out of reach: exports, reports, norms and backups saved elsewhere; copies on other hosts; the file system's own \
snapshots and freed blocks; answers waiting in another account's CP_TUI_HOME/unsaved; and what an adapter or a \
corpus's tagger has learned. The study keeps a keyed hash of the name, so that a merge cannot bring the answers back."""


def _tell(line: str) -> None:
    click.echo(printable(line))


@click.command()
@click.option("--exclude", metavar="NAME", multiple=True, help="Leave their work out, and queue its items again.")
@click.option("--include", metavar="NAME", multiple=True, help="Undo --exclude.")
@click.option("--rename", "--merge", nargs=2, metavar="OLD NEW", help="If someone is called NEW, the two become one.")
@click.option("--erase", metavar="NAME", help="Remove their name and answers for good, from the backups too.")
@click.option("--yes", is_flag=True, help="With --erase: do not ask first.")
@options.as_json
@options.study
def annotators(
    exclude: tuple[str, ...],
    include: tuple[str, ...],
    rename: tuple[str, str] | None,
    erase: str | None,
    yes: bool,
    as_json: bool,
    named: Path | None,
) -> None:
    """List the people, or exclude, include, rename, merge or erase one."""
    if sum(map(bool, (exclude or include, rename, erase is not None))) > 1:
        raise CpTuiError("Give --rename or --erase by itself.")
    if erase is not None:
        _erase(named or paths.default_study(), erase, yes)
        return
    with options.open_study(named) as study:
        if rename:
            _rename(study, *rename)
        elif exclude or include:
            _set_excluded(study, {roster.named(study, name): name in exclude for name in (*include, *exclude)})
        else:
            _list(roster.every(study), as_json)


def _list(everyone: list[roster.Person], as_json: bool) -> None:
    from cp_tui.reports.console import print_table
    from cp_tui.reports.formatting import Table

    if as_json:
        options.print_json({"annotators": [person._asdict() for person in everyone]})
        return
    rows = [
        [
            each.name,
            "excluded" if each.excluded else "",
            (each.last_seen or "")[:16].replace("T", " "),
            f"{each.judgments:,}",
        ]
        for each in everyone
    ]
    print_table(Table("", ["Annotator", "", "Last answer (UTC)", "Judgments"], rows, text_columns=3))
    if len({person.name.casefold() for person in everyone}) < len(everyone):
        say("Some names differ only in letter case, and count as two people until you merge them with --rename.")


def _set_excluded(study: Study, wanted: dict[str, bool]) -> None:
    options.back_up_first(study)
    with study.writing():
        for name, holds in wanted.items():
            roster.set_excluded(study, name, holds)
    for person in roster.every(study):
        if person.name in wanted:
            fate = "leave every figure, and their items are open again" if person.excluded else "count again"
            _tell(f"{person.name}'s judgments ({person.judgments:,}) {fate}.")
    if any(version.from_study for version in calibrations.versions(study)):
        say("Stored calibrations are as they were made. Run `cp-tui recalibrate` for the screen and `fill`.")


def _rename(study: Study, written: str, wanted: str) -> None:
    old, new, directory = roster.named(study, written), annotator_name(wanted), names.Directory(study)
    if directory.is_erased(new):
        raise CpTuiError(f"The name {new} was erased from this study.", "Choose another.")
    other = directory.find(new)
    merging = other not in (None, old)
    if (new := other if other and merging else new) == old:
        raise CpTuiError(f"{old} has that name already.")
    options.back_up_first(study)
    twice = roster.rename(study, old, new)
    _tell(f"{old} and {new} are now one person, {new}." if merging else f"{old} is now {new}.")
    if twice:
        _tell(f"They judged {counted(twice, 'item')} under both names. The earlier answer counts, and both are kept.")


def _erase(path: Path, written: str, yes: bool) -> None:
    from cp_tui.workflows.upkeep import erasing

    plan = erasing.find(path, written if written in RESERVED_NAMES else annotator_name(written))
    who, where = " and ".join(sorted(plan.names)), f"{plan.study} and {counted(len(plan.copies), 'backup')}"
    if not yes and not click.confirm(printable(f"Erase {who} from {where}? This cannot be undone."), err=True):
        raise CpTuiError("Nothing was erased.")
    erased = erasing.erase(plan)
    _tell(f"Erased {who}, with {counted(erased.answers, 'stored answer')}, from {plan.study}.")
    cleaned = [copy for copy in plan.copies if copy not in plan.failures]
    _tell(f"Backups cleaned: {len(cleaned):,} of {len(plan.copies):,}.")
    if erased.calibrations:
        _tell(f"Calibrations withdrawn: {', '.join(map(str, erased.calibrations))}. Run `cp-tui recalibrate`.")
    _tell(_OUT_OF_REACH)
    if plan.failures:
        raise CpTuiError(
            "\n".join(["These may still hold them:", *(f"{file}: {why}" for file, why in plan.failures.items())]),
            "Delete them, or mend the cause and run this again.",
        )


@click.command()
@click.option("--item", "ids", metavar="ID", multiple=True, help="Its id, or the start of that; may repeat.")
@click.option("--round", "number", type=click.IntRange(1, 10**9), metavar="N", help="All of a round's items.")
@click.option("--flagged", is_flag=True, help="Every item that someone has flagged.")
@click.option("--unjudged", is_flag=True, help="Of those, only the items that nobody has judged.")
@click.option("--undo", is_flag=True, help="Bring them back.")
@options.study
def retire(
    ids: tuple[str, ...], number: int | None, flagged: bool, unjudged: bool, undo: bool, named: Path | None
) -> None:
    """Take items out of the queue and the figures, or bring them back."""
    if not (ids or number or flagged):
        raise CpTuiError("Say which items: --item ID, --round N or --flagged.")
    with options.open_study(named) as study:
        judged, chosen = retirements.judged(study), [retirements.item_named(study, written) for written in ids]
        chosen += retirements.in_round(study, rounds.numbered(study, number).uid) if number else []
        chosen += reviews.flagged(study) if flagged else []
        options.back_up_first(study)
        changed = retirements.set_retired(study, (uid for uid in chosen if not unjudged or uid not in judged), not undo)
    _tell(f"{'Brought back' if undo else 'Retired'} {counted(len(changed), 'item')}.")
    if not undo and (count := len(judged.intersection(changed))):
        say(f"{count:,} of them had been judged. Reports will say so, since leaving such items out can bias coverage.")


COMMANDS = [annotators, retire]

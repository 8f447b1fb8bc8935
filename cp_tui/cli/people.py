"""The commands that mend a study: who counts, and which items do."""

from pathlib import Path

import click

from cp_tui.cli import options
from cp_tui.cli.printing import print_json, tell
from cp_tui.errors import CpTuiError
from cp_tui.notices import say
from cp_tui.requests import StudyRequest
from cp_tui.study.judgments.work import Person
from cp_tui.study.storage import backups
from cp_tui.text.display import counted, printable

_OUT_OF_REACH = """\
Out of reach: exports, reports and norms; copies in other folders that are not named here; copies on other hosts; \
the file system's own snapshots and freed blocks; answers waiting in another account's CP_TUI_HOME/unsaved; and what \
an adapter or a corpus's learner has learned or frozen, which bears no name. The study keeps a keyed hash of the \
name, so that a merge cannot bring the answers back."""


@click.command()
@click.option("--exclude", metavar="NAME", multiple=True, help="Leave their work out, and queue its items again.")
@click.option("--include", metavar="NAME", multiple=True, help="Undo --exclude.")
@click.option(
    "--rename", "--merge", nargs=2, metavar="OLD NEW", help="Rename someone. If NEW exists, the two are merged."
)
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
    study: Path | None,
) -> None:
    """List the people, or exclude, include, rename, merge or erase one."""
    from cp_tui.upkeep import mending

    request = StudyRequest(study=study)
    if sum(map(bool, (exclude or include, rename, erase is not None))) > 1:
        raise CpTuiError("Give --rename or --erase by itself.")
    if erase is not None:
        _erase(request, erase, yes)
    elif rename:
        old, new, merged, twice = mending.rename(request, *rename)
        tell(f"{old} and {new} are now one person, {new}." if merged else f"{old} is now {new}.")
        if twice:
            tell(
                f"They judged {counted(twice, 'item')} under both names. The earlier answer counts, and both are kept."
            )
    elif exclude or include:
        for person in mending.people(request, exclude, include):
            fate = (
                "are now left out of every figure, and their items are open again" if person.excluded else "count again"
            )
            tell(f"{person.name}'s judgments ({person.judgments:,}) and reviews {fate}.")
    else:
        _list(mending.people(request, exclude, include), as_json)


def _list(everyone: list[Person], as_json: bool) -> None:
    from cp_tui.render.console import print_table
    from cp_tui.render.report import Table

    if as_json:
        print_json({"annotators": [person._asdict() for person in everyone]})
        return
    columns = {
        "Annotator": [each.name for each in everyone],
        "": ["excluded" if each.excluded else "" for each in everyone],
        "Last answer (UTC)": [(each.last_seen or "")[:16].replace("T", " ") for each in everyone],
        "Answered": [f"{each.judgments:,}" for each in everyone],
    }
    print_table(Table.of_columns("", columns, text_columns=3))
    if len({person.name.casefold() for person in everyone}) < len(everyone):
        say("Some names differ only in letter case, and count as two people until you merge them with --rename.")


def _erase(request: StudyRequest, name: str, yes: bool) -> None:
    from cp_tui.upkeep import erasing

    plan = erasing.find(request, name)
    who, where = " and ".join(sorted(plan.names)), f"{plan.study} and {counted(len(plan.copies), 'backup')}"
    for copy in plan.copies:
        if not copy.is_relative_to(backups.folder(plan.study)):
            say(f"{copy} is a copy of the study, so it is cleaned too.")
    if not yes and not click.confirm(printable(f"Erase {who} from {where}? This cannot be undone."), err=True):
        raise CpTuiError("Nothing was erased.")
    erased = erasing.erase(plan)
    tell(f"Erased {who}, with {counted(erased.answers, 'stored answer')}, from {plan.study}.")
    cleaned = [copy for copy in plan.copies if copy not in plan.failures]
    tell(f"Backups cleaned: {len(cleaned):,} of {len(plan.copies):,}.")
    others = plan.failures.keys() - set(plan.copies)
    if others:
        tell(f"Other copies that were not cleaned: {len(others):,}.")
    if erased.calibrations:
        numbers = ", ".join(map(str, erased.calibrations))
        tell(f"Withdrew the calibrations that used their answers, by number: {numbers}. Run `cp-tui recalibrate`.")
    tell(_OUT_OF_REACH)
    if plan.out_of_reach:
        tell("These were not changed, and may hold their name or answers. Write them again, or delete them:")
        tell(*(f"  {file}{'' if file.exists() else ' (no longer there)'}" for file in plan.out_of_reach))
    if plan.failures:
        raise CpTuiError(
            "\n".join(["These may still hold them:", *(f"{file}: {why}" for file, why in plan.failures.items())]),
            "\nDelete them, or mend the cause and run this again.",
        )


@click.command()
@click.option("--item", "ids", metavar="ID", multiple=True, help="Its id, or the start of that; may repeat.")
@click.option("--round", "number", type=options.NUMBER, metavar="N", help="All of a round's items.")
@click.option("--flagged", is_flag=True, help="Every item that someone has flagged.")
@click.option("--unjudged", is_flag=True, help="Of the chosen items, only those that nobody has judged.")
@click.option("--undo", is_flag=True, help="Bring them back.")
@options.study
def retire(
    ids: tuple[str, ...], number: int | None, flagged: bool, unjudged: bool, undo: bool, study: Path | None
) -> None:
    """Take items out of the queue and the figures, or bring them back."""
    from cp_tui.upkeep import mending

    request = mending.RetireRequest(study=study, ids=ids, number=number, flagged=flagged, unjudged=unjudged, undo=undo)
    count, judged = mending.retire(request)
    tell(f"{'Brought back' if undo else 'Retired'} {counted(count, 'item')}.")
    if judged and not undo:
        say(f"{judged:,} of them had been judged. Reports will say so, since leaving such items out can bias coverage.")


COMMANDS = [annotators, retire]

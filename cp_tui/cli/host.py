"""The commands that set up and check a lab's host."""

import sys
from pathlib import Path

import click

from cp_tui.cli import options
from cp_tui.cli.printing import print_json, say_written, tell
from cp_tui.notices import say
from cp_tui.requests import StudyRequest


@click.command()
@click.option("--group", required=True, help="The Unix group of everyone who annotates.")
@options.study
def share(group: str, study: Path | None) -> None:
    """Make a study this host's default, writable by a Unix group."""
    from cp_tui.host import sharing

    shared = sharing.share(StudyRequest(study=study).path, group)
    tell(f"{shared} is now this host's default study, shared with the group {group}.")
    say("Its members just run `cp-tui annotate`. Whoever can write the file can change anything in it.")


@click.command()
@click.argument("file", type=options.FILE, default="cp-tui-bundle.tar")
@click.option("--install", is_flag=True, help="Install FILE on this host, for all its users.")
@click.option("--user", "for_user", is_flag=True, help="With --install: for this account only.")
@options.models_with_help("More models to pack, besides bilstm and bert.")
@click.option("--encoder", "encoders", metavar="NAME", multiple=True, help="Also pack this encoder, such as minilm.")
@options.corpus
def bundle(file: Path, install: bool, for_user: bool, models: list[str] | None, encoders: tuple[str, ...]) -> None:
    """Pack the corpus and models for a host with no network, or install such a pack."""
    from cp_tui.host import bundles

    if install:
        tell(f"Installed the corpus and models in {bundles.install(file, for_user)}.")
    else:
        checksum, kept = bundles.create(file, models or (), encoders)
        say_written(file, kept)
        tell(f"{checksum}  {file}")
        say(f"Copy it to the lab's host, and there run: sudo cp-tui bundle --install {file.name}")


@click.command()
@options.as_json
@options.study
def doctor(as_json: bool, study: Path | None) -> None:
    """Check the corpus, models, GPU, terminal, SQLite, filesystem, permissions and study."""
    from cp_tui.host.doctor import examine

    checks = examine(StudyRequest(study=study))
    if as_json:
        print_json({"checks": checks})
    for check in () if as_json else checks:
        tell(f"{check.state:<8}{check.subject:<13}{check.detail}")
        if check.remedy:
            tell(f"{'':21}{check.remedy}")
    sys.exit(any(check.state == "fault" for check in checks))


COMMANDS = [share, bundle, doctor]

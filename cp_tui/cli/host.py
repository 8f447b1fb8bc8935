"""The commands that set up and check a lab's host."""

import sys
from pathlib import Path

import click

from cp_tui import paths
from cp_tui.cli import options
from cp_tui.notices import say
from cp_tui.text.display import printable


@click.command()
@click.option("--group", required=True, help="The Unix group of everyone who annotates.")
@options.study
def share(group: str, named: Path | None) -> None:
    """Make a study this host's default, writable by a Unix group."""
    from cp_tui.lab import sharing

    shared = sharing.share(named or paths.default_study(), group)
    click.echo(printable(f"{shared} is now this host's default study, shared with the group {group}."))
    say("Its members just run `cp-tui annotate`. Whoever can write the file can change anything in it.")


@click.command()
@click.argument("file", type=options.FILE, default="cp-tui-bundle.tar")
@click.option("--install", is_flag=True, help="Install FILE on this host, for all its users.")
@click.option("--user", "for_user", is_flag=True, help="With --install: for this account only.")
@options.models
@click.option("--encoder", "encoders", metavar="NAME", multiple=True, help="For your own labels, such as minilm.")
@options.corpus
def bundle(file: Path, install: bool, for_user: bool, models: list[str] | None, encoders: tuple[str, ...]) -> None:
    """Pack the corpus and models for a host with no network, or install such a pack."""
    from cp_tui.lab import bundles

    if install:
        place = paths.home() if for_user else paths.site()
        bundles.install(file, place)
        click.echo(printable(f"Installed the corpus and models in {place}."))
    else:
        click.echo(printable(f"{bundles.create(options.catalog(), file, models, encoders)}  {file}"))
        say(f"Copy it to the lab's host, and there run: sudo cp-tui bundle --install {file.name}")


@click.command()
@options.as_json
@options.study
def doctor(as_json: bool, named: Path | None) -> None:
    """Check the corpus, models, GPU, terminal, filesystem, permissions and study."""
    from cp_tui.lab.doctor import examine

    checks = examine(options.catalog(), named)
    if as_json:
        options.print_json({"checks": checks})
    else:
        for check in checks:
            click.echo(printable(f"{check.state:<8}{check.subject:<13}{check.detail}"))
            if check.remedy:
                click.echo(printable(f"{'':21}{check.remedy}"))
    sys.exit(any(check.state == "fault" for check in checks))


COMMANDS = [share, bundle, doctor]

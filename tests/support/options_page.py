"""Writes docs/reference/options.md from the commands' own help: python -m tests.support.options_page"""

from pathlib import Path

import click

from cp_tui.cli import every_command, main

FILE = Path(__file__).parents[2] / "docs" / "reference" / "options.md"
_OPENING = """\
# Options

This page is what `cp-tui COMMAND --help` prints for each command. [Commands](commands.md) says what each one does.
"""


def text():
    top, parts = click.Context(main, info_name="cp-tui", terminal_width=110, help_option_names=[]), [_OPENING]
    for name, command in sorted((each.name, each) for each in every_command()):
        if not command.hidden:
            parts.append(f"## {name}\n\n```text\n{command.get_help(click.Context(command, top, name))}\n```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    FILE.write_text(text())

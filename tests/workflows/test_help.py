"""A command's help has its everyday options first."""

import re

import click
import pytest

from cp_tui.cli import every_command
from cp_tui.cli.option_groups import GroupedHelp

COMMANDS = {command.name: command for command in every_command() if not command.hidden}


def flags_by_heading(command):
    _, *parts = re.split(r"(?m)^([A-Z].*):\n", command.get_help(click.Context(command)))
    return {
        heading: re.findall(r"(?m)^  (--[a-z-]+)", text) for heading, text in zip(parts[::2], parts[1::2], strict=True)
    }


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_listed_once_and_few_come_first(name):
    listed = flags_by_heading(COMMANDS[name])
    shown = [each.opts[0] for each in COMMANDS[name].params if isinstance(each, click.Option) and not each.hidden]
    assert sorted(flag for flags in listed.values() for flag in flags) == sorted([*shown, "--help"])
    assert next(iter(listed)) == "Options" and len(listed["Options"]) <= 8


def test_a_new_flag_comes_first_if_it_is_named_as_everyday_and_otherwise_last():
    train = GroupedHelp.of(COMMANDS["train"])
    train.params = [*train.params, click.Option(["--quick"]), click.Option(["--unheard-of"])]
    first, *_, last = flags_by_heading(train).values()
    assert "--quick" in first and "--unheard-of" in last

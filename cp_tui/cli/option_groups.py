"""Each command's help lists its everyday options first, and the others under headings."""

import click

_FIRST, _LAST = "Options", "Other options"
_FEWEST_TO_GROUP = 6  # A shorter list is read more easily whole.

# A command that is not here has few options, and lists them as it declares them.
_EVERYDAY = {
    "compare-models": "--target --models --details --html --browse",
    "fill": "--from --models --target --confidence",
    "import": "--task --picked --dry-run",
    "label": "--labels --error --find --annotate",
    "labels": "--add --rename --merge --remove",
    "prepare": "--task --items --from --overlap --mode",
    "recalibrate": "--target --dry-run --details",
    "status": "--watch",
    "train": "--quick --resume",
}
_ALWAYS_EVERYDAY = "--study"

_HEADINGS = {
    "What to ask about": "--task --labels --several --words --context --items --from --recall",
    "Labels": "--description --describe --key --example --drop-examples",
    "Labels that the file already has": "--check --keep-labels",
    "Who answers": "--annotator --overlap --shared --pilot --practice --practice-from --checks",
    "What annotators see": "--mode --hide-models --guidelines --lock --freeze --suggest --show --trial --top-k",
    "Sets": "--target --confidence --source --group --joint --since-brown",
    "Models": "--models --update-models --tune --training-share --device --split",
    "Reading a file": "--columns --sheet --fragments --wrapped --no-final-stop --language --dry-run",
    "Output": "--details --json --html --csv --latex --top --score --show-slurs",
}

# In these commands some flags belong elsewhere than they usually do.
_OWN_HEADINGS = {
    "compare-models": {"On Brown's test split": "--items --split --score --context --words --corpus"},
    "fill": {"Models": "--context"},
    "prepare": {"What annotators see": "--show-slurs"},
    "train": {"What to learn from": "--task --from --split --corpus"},
}


def _heading(command: str, option: click.Parameter) -> str:
    everyday = f"{_EVERYDAY.get(command, '')} {_ALWAYS_EVERYDAY}"
    for heading, flags in [(_FIRST, everyday), *_OWN_HEADINGS.get(command, {}).items(), *_HEADINGS.items()]:
        if set(option.opts).intersection(flags.split()):
            return heading
    return _LAST


class GroupedHelp(click.Command):
    @classmethod
    def of(cls, command: click.Command) -> "GroupedHelp":
        grouped = cls(command.name)
        vars(grouped).update(vars(command))
        return grouped

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        name = str(self.name)
        if name not in _EVERYDAY:
            super().format_options(ctx, formatter)
            return
        order = list(dict.fromkeys([_FIRST, *_HEADINGS, *_OWN_HEADINGS.get(name, {}), _LAST]))
        groups: dict[str, list[tuple[str, str]]] = {heading: [] for heading in order}
        for option in self.get_params(ctx):
            record = option.get_help_record(ctx)
            if record and isinstance(option, click.Option):
                groups[_heading(name, option)].append(record)
        for heading in reversed(order[1:-1]):
            if len(groups[heading]) == 1:  # A heading for one option only makes the list longer.
                groups[_LAST].insert(0, groups[heading].pop())
        shown = sum(not option.hidden for option in self.params if isinstance(option, click.Option))
        if shown < _FEWEST_TO_GROUP:
            groups = {_FIRST: [record for records in groups.values() for record in records]}
        for heading, records in groups.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)

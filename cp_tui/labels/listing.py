"""A study's labels and their history, for a terminal."""

from cp_tui.labels.changing import Listing
from cp_tui.render.console import print_line, print_table
from cp_tui.render.report import Table


def print_listing(listing: Listing) -> None:
    columns = {
        "Key": [each.key or "" for each in listing.labels],
        "Label": [each.name for each in listing.labels],
        "Description": [each.description for each in listing.labels],
        "Judged": [f"{each.judged:,}" for each in listing.labels],
    }
    print_table(Table.of_columns("", columns, text_columns=3))
    if listing.history:
        print_line()
    for when, words in listing.history:
        print_line(f"{when[:16].replace('T', ' ')} UTC: {words}.")

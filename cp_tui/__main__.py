from cp_tui.cli import run

run()

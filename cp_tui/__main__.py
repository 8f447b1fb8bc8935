from cp_tui.cli import main

main(prog_name="cp-tui")

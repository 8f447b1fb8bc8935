"""Where the command `cp-tui` starts."""

import atexit
import gc

_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000


def run() -> None:
    """Runs the command line with little garbage collection, which would take a third of a short command's time."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    from cp_tui.cli import main

    main(prog_name="cp-tui")


if __name__ == "__main__":
    run()

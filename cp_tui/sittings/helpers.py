"""The commands that a screen runs in other processes. Each ends when its screen does, however the screen ends."""

import os
import signal
import sys
import threading
import time

_LOOK_SECONDS = 0.1
_SECONDS_TO_TIDY = 2


def command(*arguments: str) -> list[str]:
    """The command line that runs cp-tui as a helper of this process."""
    return [sys.executable, "-P", "-m", "cp_tui", "--helper-of", str(os.getpid()), *arguments]


def end_with(parent: int) -> None:
    """End this process once its parent has gone, since it would keep the study open with nobody to stop it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_LOOK_SECONDS)
        os.kill(os.getpid(), signal.SIGTERM)  # The command rolls back, and removes its scratch files.
        time.sleep(_SECONDS_TO_TIDY)
        os._exit(1)  # Python handles no signal during a long call into a model.

    threading.Thread(target=watch, daemon=True).start()

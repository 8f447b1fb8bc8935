"""Running the app in a real terminal: its signals, its end, and the backups that it takes meanwhile."""

import gc
import os
import signal
import threading
import time
from contextlib import suppress

from textual.drivers import linux_driver

from cp_tui.errors import CpTuiError
from cp_tui.study.storage import backups, soundness
from cp_tui.study.storage.connection import Damaged
from cp_tui.study.storage.file import Study
from cp_tui.tui.app import CpTuiApp, Next
from cp_tui.tui.screens.base import BaseScreen
from cp_tui.tui.terminal import keyboard

_FIRST_CHECK_SECONDS = 1
_FIRST_BACKUP_SECONDS = 5
_BACKUP_CHECK_SECONDS = 60


def run(first: BaseScreen, study: Study | None) -> Next | None:
    app, has_ended = CpTuiApp(first, study), threading.Event()
    setattr(linux_driver, "getincrementaldecoder", lambda _: keyboard.Decoder)  # noqa: B010  # Textual has no hook.
    threading.Thread(target=_exit_when_the_terminal_is_gone, args=[app], daemon=True).start()
    threading.Thread(target=_keep_backups, args=[app, has_ended], daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: app.call_later(app.leave))
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.SIG_DFL)  # There is no terminal left to tidy.
    gc.freeze()  # The modules are here to stay, and walking them would delay some key.
    try:
        app.run()
    finally:
        has_ended.set()
        app.close_all()
    if app.has_a_study.is_set() and not app.gate.waiting:
        with suppress(CpTuiError, OSError):  # `doctor` reports on backups; leaving must not fail over one.
            backups.back_up_if_due(app.study.path)
    if app.return_code:
        raise SystemExit(app.return_code)
    return app.return_value


def _exit_when_the_terminal_is_gone(app: CpTuiApp) -> None:
    """Textual would spin for ever on a dead terminal. Every answer is already committed."""
    while os.isatty(0):
        time.sleep(0.5)
    app.close_all()
    os._exit(1)


def _keep_backups(app: CpTuiApp, has_ended: threading.Event) -> None:
    """Takes automatic backups. A file that was too large to check at the start is first checked for damage."""
    app.has_a_study.wait()
    study = app.study
    pause: float = _FIRST_BACKUP_SECONDS if study.checked else _FIRST_CHECK_SECONDS
    while not has_ended.wait(pause):
        try:
            if study.checked:
                backups.back_up_if_due(study.path)
            else:
                study.checked = True
                soundness.verify(study.path)
            pause = _BACKUP_CHECK_SECONDS
        except Damaged as error:
            study.refusal = error
            _warn(app, str(error))
            return
        except (CpTuiError, OSError) as error:
            _warn(app, f"The automatic backup failed: {error}")
            pause = backups.AUTOMATIC_SECONDS


def _warn(app: CpTuiApp, message: str) -> None:
    app.front.tell(message)
    app.call_later(lambda: app.front.redraw())

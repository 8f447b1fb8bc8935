"""Naming the terminal that holds some work, and telling whether it is still there."""

import os
import socket

import psutil

from cp_tui.study.storage.file import new_uid


def holder_of(process: int) -> str:
    return f"{socket.gethostname()} {process} {new_uid()}"


def new_holder() -> str:
    return holder_of(os.getpid())


def _status(holder: str) -> str | None:
    """The state of its process, or None if that cannot be seen from here."""
    host, pid, _ = holder.rsplit(" ", 2)
    try:
        return psutil.Process(int(pid)).status() if host == socket.gethostname() else None
    except psutil.Error:
        return None if psutil.pid_exists(int(pid)) else psutil.STATUS_DEAD


def has_left(holder: str | None) -> bool:
    return holder is None or _status(holder) in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)


def is_suspended(holder: str) -> bool:
    return _status(holder) == psutil.STATUS_STOPPED

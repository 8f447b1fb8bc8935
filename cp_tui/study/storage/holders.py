"""Naming the terminal that holds some work, and telling whether it is still there."""

import os
import socket

import psutil

from cp_tui.study.storage.file import new_uid


def new_holder() -> str:
    return f"{socket.gethostname()} {os.getpid()} {new_uid()}"


def has_left(holder: str | None) -> bool:
    if holder is None:
        return True
    host, pid, _ = holder.rsplit(" ", 2)
    try:
        return host == socket.gethostname() and psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.Error:
        return not psutil.pid_exists(int(pid))

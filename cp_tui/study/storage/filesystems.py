"""Telling a network filesystem from a local one."""

from pathlib import Path

import psutil

_NETWORK_TYPES = ("nfs", "cifs", "smb", "afs", "afp", "9p", "webdav")
_CLUSTER_TYPES = ("ceph", "lustre", "gpfs", "beegfs", "panfs", "glusterfs", "ocfs2", "gfs2")
_VIRTUAL_TYPES = ("fuse.", "vboxsf", "virtiofs")


def filesystem_type(path: Path) -> str:
    resolved = path.resolve()
    mounts = [mount for mount in psutil.disk_partitions(all=True) if resolved.is_relative_to(mount.mountpoint)]
    # The deepest mount point wins, and among equals the one mounted last.
    return max(reversed(mounts), key=lambda mount: len(mount.mountpoint)).fstype if mounts else "unknown"


def is_networked(path: Path) -> bool:
    """Whether SQLite's write-ahead log is unsafe here, for want of memory shared by all who open the file."""
    return filesystem_type(path).startswith(_NETWORK_TYPES + _CLUSTER_TYPES + _VIRTUAL_TYPES)

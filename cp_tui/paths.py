"""Where cp-tui keeps things, and how a file is replaced safely."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent


def home() -> Path:
    """This user's corpus, models, caches and default study."""
    return Path(os.environ.get("CP_TUI_HOME") or platformdirs.user_data_dir("cp-tui")).expanduser().absolute()


def site() -> Path:
    """What every account on the host shares: an installed bundle and shared studies."""
    return Path(os.environ.get("CP_TUI_SITE") or "/var/lib/cp-tui").absolute()


def data_folders() -> list[Path]:
    return [home(), site()]


def shipped(name: str) -> Path:
    """models, train or db: inside the package in a wheel, and beside it in a checkout."""
    packaged = _PACKAGE / "shipped" / name
    return packaged if packaged.is_dir() else _PACKAGE.parent / name


def host_study_link() -> Path:
    return site() / "default-study"


def own_study() -> Path:
    return home() / "study.db"


def default_study() -> Path:
    link = host_study_link()
    return link.resolve() if os.path.lexists(link) else own_study()


def _scratch_name(destination: Path) -> Path:
    return destination.with_name(f".{destination.name}.{secrets.token_hex(4)}.part")


def point(link: Path, destination: Path) -> None:
    """Create or redirect a symbolic link in one step."""
    scratch = _scratch_name(link)
    scratch.symlink_to(destination)
    scratch.replace(link)


@contextmanager
def replacing(destination: Path, mode: int = 0o666) -> Iterator[Path]:
    """Yield a scratch file that becomes `destination` only if the block finishes."""
    scratch = _scratch_name(destination)
    try:
        scratch.touch(mode)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(destination)) from error
    try:
        yield scratch
        with scratch.open("rb") as written:
            os.fsync(written.fileno())
        scratch.replace(destination)
    finally:
        scratch.unlink(missing_ok=True)

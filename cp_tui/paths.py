"""Where cp-tui keeps things."""

import os
import shlex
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
    """Finds models, train or db, which lie inside the package in a wheel and beside it in a checkout."""
    packaged = _PACKAGE / "shipped" / name
    return packaged if packaged.is_dir() else _PACKAGE.parent / name


def host_study_link() -> Path:
    return site() / "default-study"


def own_study() -> Path:
    return home() / "study.db"


def default_study() -> Path:
    link = host_study_link()
    return link.resolve() if os.path.lexists(link) else own_study()


def command_on(study: Path, *words: str) -> str:
    """A command line to suggest, which names the study unless that is the default one."""
    named = [] if study.resolve() == default_study().resolve() else ["--study", str(study)]
    return shlex.join(["cp-tui", *words, *named])

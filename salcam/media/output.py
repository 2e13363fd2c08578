"""Writing files so that none is ever lost or left broken.

Work goes to a hidden name beside its target and takes the target's name only when it is whole.
"""

import errno
import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from salcam.core.errors import SalcamError

FREE_MEMORY = "Close other programs, or use a smaller input."


def cannot_write(path: Path, error: Exception) -> SalcamError:
    code, cause = getattr(error, "errno", None), getattr(error, "strerror", None) or error
    if isinstance(error, MemoryError) or code in (errno.ENOMEM, errno.EAGAIN):
        cause, advice = "not enough memory", FREE_MEMORY
    elif isinstance(error, OSError):
        advice = "Check the name, and the room on its disk."
    else:  # x264 and libvpx give no reason when they cannot allocate
        advice = f"The encoder may be short of memory. {FREE_MEMORY}"
    return SalcamError(f"Cannot write {path}: {cause}. {advice}")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report a failure of the disk as a failure to write ``path``."""
    try:
        yield
    except OSError as error:
        raise cannot_write(path, error) from error


def check_targets(paths: Iterable[Path], overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse to write where an input is, by whatever link, or where anything is unasked."""
    protected = None
    for path in paths:
        with writing(path):
            try:
                mode = path.stat().st_mode
            except FileNotFoundError:
                continue
        protected = protected or {_identity(path) for path in inputs}
        if _identity(path) in protected:
            raise SalcamError(f"{path} is the input, which is never overwritten. Pick a new name.")
        if not stat.S_ISREG(mode):
            raise SalcamError(f"{path} is a folder or device, not a file. Pick a new name.")
        if not overwrite:
            raise SalcamError(f"{path} already exists. Add --overwrite, or pick a new name.")
        if not os.access(path, os.W_OK):
            raise SalcamError(f"{path} is read-only. Make it writable, or pick a new name.")


@contextmanager
def safe_output(path: Path, overwrite: bool = False, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a path to write, which becomes ``path`` if the block ends well and has made it."""
    check_targets([path], overwrite, inputs)
    target = Path(os.path.realpath(path))
    with writing(path), _drafts(target.parent) as drafts:
        draft = drafts / f"draft{path.suffix}"
        yield draft
        if draft.exists():
            flush_to_disk(draft)
            check_targets([path], overwrite, inputs)  # one may have appeared during the work
            _move(draft, target)


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def safe_folder(path: Path, overwrite: bool = False, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a folder to fill, whose files all move into ``path`` if the block ends well."""
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        raise SalcamError(f"{path} is a file, not a folder. Pick a new name.")
    with writing(path), _drafts(path) as drafts:
        yield drafts
        moves = {draft: path / draft.name for draft in drafts.iterdir()}
        check_targets(moves.values(), overwrite, inputs)
        for draft, target in moves.items():
            _move(draft, target)


@contextmanager
def _drafts(folder: Path) -> Iterator[Path]:
    """A hidden folder in ``folder``. Afterwards, nothing made for it is left empty."""
    drafts = folder / f".salcam-{secrets.token_hex(4)}.part"
    new_parents = [parent for parent in drafts.parents if not os.path.lexists(parent)]
    try:
        drafts.mkdir(parents=True)
        yield drafts
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
        for parent in new_parents:
            with suppress(OSError):
                parent.rmdir()


def _move(draft: Path, target: Path) -> None:
    with suppress(OSError):
        shutil.copymode(target, draft)  # a private file stays private
    draft.replace(target)


def _identity(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None

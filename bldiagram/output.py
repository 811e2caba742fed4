"""Writing a file whole or not at all."""

import os
import shutil
from pathlib import Path
from uuid import uuid4


def write_whole(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Put `content` at `path`. If that fails, a file already there stays as it was."""
    payload = content.encode() if isinstance(content, str) else content
    target = Path(path)
    if target.exists() and not target.is_file():  # a pipe or a device must not be replaced
        target.write_bytes(payload)
        return
    target = target.resolve()
    draft = target.with_name(f".{uuid4().hex}.part")
    try:
        draft.write_bytes(payload)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)

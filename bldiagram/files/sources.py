"""Getting at files: their bytes, their text, and the paths that one file may give for another."""

import os
from dataclasses import dataclass
from pathlib import Path

from bldiagram.errors import DiagramError, ModelError, suggestion
from bldiagram.files.limits import MAX_FILE_BYTES

FilePath = str | os.PathLike[str]


def suffix_of(path: FilePath) -> str:
    return Path(path).suffix.lower()


def check_bytes(path: FilePath, size: int, error: type[DiagramError]) -> None:
    if size > MAX_FILE_BYTES:
        raise error(f"{path} holds over {MAX_FILE_BYTES // 10**6} MB, which is the limit for one file.")


def read_bytes(path: FilePath, error: type[DiagramError]) -> bytes:
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        check_bytes(path, size, error)
        payload = file.read(size or MAX_FILE_BYTES + 1)  # a pipe has no size
    check_bytes(path, len(payload), error)
    return payload


def read_text(path: FilePath, error: type[DiagramError]) -> str:
    """The text, with every line ended by a line feed."""
    payload = read_bytes(path, error)
    try:
        text = payload.decode("utf-8-sig")
    except UnicodeDecodeError as fault:
        line = payload.count(b"\n", 0, fault.start) + 1
        raise error(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    if "\0" in text:
        raise error(f"{path} is not UTF-8 text, as it holds null bytes. Save the file as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@dataclass(frozen=True)
class Folder:
    """Where a model's own tables are. Without a path it may name none, and it notes those that it did name."""

    path: Path | None
    allow_outside: bool
    used: list[Path]

    def find(self, name: str) -> Path:
        if self.path is None:
            raise ModelError(
                f"The file {name!r} cannot be read, as the model has no folder. Pass folder= to say where."
            )
        path = self.path / name.replace("\\", "/").replace("\0", "")
        if not self.allow_outside and not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(self.path)):
            raise ModelError(
                f"The path {name!r} leads outside the model's folder. Move the file in; or, if you trust the model, "
                "pass --allow-outside, or allow_outside=True in Python."
            )
        if not os.path.isfile(path):
            near = suggestion(path.name, os.listdir(path.parent) if os.path.isdir(path.parent) else ())
            raise ModelError(f"There is no file {name!r}. Paths start from the model's folder.{near}")
        self.used.append(path)
        return path

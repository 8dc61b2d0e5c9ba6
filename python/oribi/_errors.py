"""What goes wrong, and where."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning at a place in a source. Lines and columns count from 1.

    It prints with that place and the marked line.
    """

    file: str
    line: int
    column: int
    message: str
    _rendered: str = field(repr=False)

    def __str__(self) -> str:
        return self._rendered


class Error(Exception):
    """Any failure to compile or run a kernel. `diagnostics` holds the faults in the source, if any."""

    diagnostics: tuple[Diagnostic, ...] = ()


class SourceError(Error):
    """The source text is faulty."""


class FileError(Error, OSError):
    """A file could not be read."""


class OptionError(Error, ValueError):
    """An option is unknown or has a wrong value, or the source has no such function or output."""


class SourceWarning(UserWarning):
    """The source has something that is allowed, but probably not meant."""


# Tracebacks and pickles use the public names.
for _class in (Diagnostic, Error, SourceError, FileError, OptionError, SourceWarning):
    _class.__module__ = "oribi"

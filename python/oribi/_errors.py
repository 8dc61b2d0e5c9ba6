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
    """Any failure to compile or run a kernel.

    `diagnostics` holds the places in the source, if any. `point` is the index in the result at which a
    call failed, if the cause lies with a point.
    """

    diagnostics: tuple[Diagnostic, ...] = ()
    point: tuple[int, ...] | None = None


class SourceError(Error):
    """The source text is faulty."""


class FileError(Error, OSError):
    """A file could not be read."""


class OptionError(Error, ValueError):
    """An option is unknown or has a wrong value, or the source has no such function or output."""


class BindingError(Error, ValueError):
    """A name is not declared or not bound, or its value does not fit its declaration."""


class FaultError(Error):
    """Some points met a fault, such as an index out of range. In `out` they are NaN, and the rest is right."""


class SourceWarning(UserWarning):
    """The source has something that is allowed, but probably not meant."""


# Tracebacks and pickles use the public names.
for _class in (Diagnostic, Error, SourceError, FileError, OptionError, BindingError, FaultError, SourceWarning):
    _class.__module__ = "oribi"

"""Calls into the C library. It checks what ctypes would wrap around, cut short or let dangle."""
from __future__ import annotations

import ctypes
import operator
import os
from typing import Any, Iterable, NoReturn, Sequence, Union

Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]

_library = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libdart-locality-python.so"))
_library.dart_last_error.restype = _library.dart_version.restype = ctypes.c_char_p


class Error(Exception):
    """A failure of the library. Its text is the library's sentence on the cause."""


class InvalidError(Error, ValueError):
    """A bad argument or file, or one past a limit."""


class NotFoundError(Error, LookupError):
    """There is no such domain, host or file."""


class OutOfMemoryError(Error, MemoryError):
    """The library ran out of memory, on this unit or on another."""


_ERRORS = {2: InvalidError, 3: NotFoundError, 5: OutOfMemoryError}


class Handle:
    """Owns one object of the library. Each call that gets it keeps it alive."""

    def __init__(self, kind: str) -> None:
        self._as_parameter_ = ctypes.c_void_p()
        self._destroy = getattr(_library, f"dart_{kind}_destroy")

    @property
    def out(self) -> Any:
        """The argument through which a call fills the handle."""
        return ctypes.byref(self._as_parameter_)

    def __del__(self) -> None:
        # Another finalizer may still use the handle. It then passes NULL, which is refused.
        pointer = self._as_parameter_
        self._as_parameter_ = type(pointer)()
        self._destroy(pointer)

    def __deepcopy__(self, memo: Any) -> Handle:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("of the library's objects, only a job and its parts can be pickled")


def require_handle(handle: object, makers: str) -> Handle:
    """Refuses what a caller has passed to a constructor that is not for callers."""
    if not isinstance(handle, Handle):
        raise TypeError(f"this object comes from {makers}")
    return handle


def _integer(value: int, bits: int) -> int:
    number = operator.index(value)
    if not -(1 << bits - 1) <= number < 1 << bits - 1:
        raise InvalidError(f"{number} does not fit in {bits} bits")
    return number


def int32(value: int) -> ctypes.c_int32:
    return ctypes.c_int32(_integer(value, 32))


def int64(value: int) -> ctypes.c_int64:
    return ctypes.c_int64(_integer(value, 64))


class UnitId(ctypes.Structure):
    _fields_ = [("id", ctypes.c_int32)]


def unit_id(value: int) -> UnitId:
    return UnitId(_integer(value, 32))


def ints(values: Iterable[int]) -> ctypes.Array[ctypes.c_int32]:
    numbers = [_integer(value, 32) for value in values]
    return (ctypes.c_int32 * len(numbers))(*numbers)


def text(value: Path) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise InvalidError(f"{value!r} holds a NUL character")
    return encoded


def texts(values: Iterable[Path]) -> ctypes.Array[ctypes.c_char_p]:
    """The array ends with NULL."""
    encoded = [text(value) for value in values]
    return (ctypes.c_char_p * (len(encoded) + 1))(*encoded)


def decode(encoded: bytes | None) -> str:
    return (encoded or b"").decode(errors="replace")


def choice(word: str, words: Sequence[str]) -> ctypes.c_int32:
    """The number of a word, in the order of a C enum."""
    if word not in words:
        raise InvalidError(f"{word!r} is none of {', '.join(words)}")
    return int32(words.index(word))


def call(name: str, *arguments: object) -> None:
    """Calls dart_NAME, and raises what it reports."""
    code = getattr(_library, "dart_" + name)(*arguments)
    if code != 0:
        raise _ERRORS.get(code, Error)(decode(_library.dart_last_error()))


def ask(kind: Any, name: str, *arguments: object) -> Any:
    """Calls dart_NAME for its last argument, an output of a simple ctypes type."""
    output = kind()
    call(name, *arguments, ctypes.byref(output))
    return output.value


def take(pointer: ctypes.c_void_p, size: int = -1) -> bytes:
    """Copies and frees what the library has allocated."""
    try:
        return ctypes.string_at(pointer, size) if pointer else b""
    finally:
        _library.dart_python_free(pointer)


def ask_text(name: str, *arguments: object) -> str:
    """Calls dart_NAME for its last argument, a text to free."""
    output = ctypes.c_void_p()
    call(name, *arguments, ctypes.byref(output))
    return decode(take(output))


def version() -> str:
    return decode(_library.dart_version())

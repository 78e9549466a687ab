"""Compiling with numba, on any installation."""

from collections.abc import Callable
from typing import Any

from numba import njit


def cached_njit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, keeping the machine code between runs wherever there is a place to write it."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # Neither the installation nor the home folder is writable.
            return njit(**options)(function)

    return decorate

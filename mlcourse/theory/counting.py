"""How many labellings a family of models can produce."""

from math import comb
from numbers import Integral
from typing import Any


def whole(name: str, value: Any, least: int = 1) -> int:
    """A count as a Python integer, which cannot overflow. 1e6 is a whole number too."""
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not is_whole or value < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def sauer_bound(n: int, d: int) -> int:
    """The most labellings of n points that a family of VC dimension d can produce.

    >>> [sauer_bound(n, d=3) for n in (3, 4, 5, 6)]
    [8, 15, 26, 42]
    """
    n, d = whole("n", n, least=0), whole("d", d, least=0)
    return 2**n if n <= d else sum(comb(n, i) for i in range(d + 1))


def cover_count(n: int, p: int = 2) -> int:
    """Cover's count of the labellings that linear rules give to n points with p features.

    It holds for points in general position (in the plane, no three on a line). Others have fewer.

    >>> [cover_count(n) for n in (3, 4, 5, 6)]
    [8, 14, 22, 32]
    """
    return 2 * sauer_bound(whole("n", n) - 1, whole("p", p))

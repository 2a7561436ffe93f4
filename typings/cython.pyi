"""The few names of Cython's pure-Python mode that the source uses. Cython ships no types for it."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

compiled: bool
Py_ssize_t: Any
double: Any
longlong: Any

def cast(kind: Any, value: Any) -> Any: ...
def boundscheck(is_on: bool) -> Callable[[Function], Function]: ...

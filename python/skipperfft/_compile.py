"""torch.compile must not trace into this package, where it would not see what the engine reads and writes."""

import sys
from collections.abc import Callable
from typing import Any


def is_being_compiled() -> bool:
    """Whether torch.compile is tracing the caller. PyTorch must have been imported."""
    try:
        return bool(sys.modules["torch"].compiler.is_dynamo_compiling())
    except AttributeError:
        # PyTorch is older than 2.3, or still being imported.
        return False


def has_operators() -> bool:
    """Whether PyTorch is 2.7 or later, as _operators.py needs."""
    return hasattr(sys.modules["torch"].library, "register_autocast")


def is_compiled(x: Any) -> bool:
    """Whether `x` is a tensor that it is tracing. The call must then be one operator."""
    return (
        "torch" in sys.modules
        and is_being_compiled()
        and isinstance(x, sys.modules["torch"].Tensor)
        and has_operators()
    )


def call_outside_graph(function: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    return sys.modules["torch"].compiler.disable(function)(*arguments, **named)


def call(function: Callable[..., Any], x: Any, *arguments: Any) -> Any:
    """Calls the function, or under torch.compile its operator."""
    if "torch" not in sys.modules or not is_being_compiled():
        return function(x, *arguments)
    if not is_compiled(x):
        return call_outside_graph(function, x, *arguments)
    from ._operators import OPERATORS

    return OPERATORS[function](x, *arguments)

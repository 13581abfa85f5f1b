"""Keeps torch.compile from tracing into this package, where it would not see what the engine reads and writes."""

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


def call_outside_graph(function: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    return sys.modules["torch"].compiler.disable(function)(*arguments, **named)

"""Loads the server, the worker and plug-in modules by name, so that each command pays only for its own."""

import importlib
import pkgutil
from collections.abc import Iterator
from types import ModuleType


def load(name: str) -> ModuleType:
    """Import `warpboard.<name>`, such as `app.serve`."""
    return importlib.import_module(f"warpboard.{name}")


def modules_in(package: str) -> Iterator[ModuleType]:
    """Import every module of the package `warpboard.<package>`, in order of name."""
    for found in pkgutil.iter_modules(load(package).__path__):
        yield load(f"{package}.{found.name}")

"""MarginLab: decision boundaries, margins and support vectors, computed exactly."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["plot", "show"]

# Imported on first use, because every process imports this package and few need these.
_MODULES = {"plot": "marginlab.notebook.figure", "show": "marginlab.notebook.display"}

if TYPE_CHECKING:
    from marginlab.notebook.display import show
    from marginlab.notebook.figure import plot
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]

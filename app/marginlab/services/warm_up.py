"""Start-up work that would otherwise delay a process's first request."""

import gc
import pkgutil
from importlib import import_module
from pathlib import Path

import numpy as np

from marginlab.core.i18n import DEFAULT_LANGUAGE, LANGUAGES, load_catalogue
from marginlab.services.fit import fit_and_trace
from marginlab.services.schemas.fit_request import EXAMPLE, FitRequest

# Imported on first use, these would make a light job exceed its deadline.
_LAZY_IMPORTS = ("charset_normalizer", "cvxopt.misc", "latex2mathml.converter", "scipy.interpolate", "scipy.optimize")


def warm_up_process() -> None:
    # Having freed one large block, glibc reuses memory up to that size instead of mapping new pages for every array.
    np.empty(30 * 2**20, dtype=np.uint8)
    services = (f"{__package__}.{module.name}" for module in pkgutil.iter_modules([Path(__file__).parent]))
    for name in (*_LAZY_IMPORTS, *services):
        import_module(name)
    for language in LANGUAGES:
        load_catalogue(language)
    for kernel in ("linear", "polynomial", "rbf", "tanh"):
        model = {"type": "svm", "C": 1, "kernel": {"type": kernel}}
        fit_and_trace(FitRequest.model_validate(EXAMPLE | {"model": model, "fill": True}), DEFAULT_LANGUAGE)
    # A full collection would otherwise traverse every imported object during a request.
    gc.freeze()
    # At the default threshold, collections take most of the time of parsing a large body.
    gc.set_threshold(10_000)

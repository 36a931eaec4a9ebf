"""The routes that the board requests, answered in the kernel with the server's statuses and bodies."""

import logging
from collections.abc import Callable
from contextlib import suppress

from marginlab.core.deadline import enforce_time_limit
from marginlab.core.errors import InputError
from marginlab.core.i18n import Language, translate
from marginlab.core.json import Json, serialise_json
from marginlab.learning.failures import FitFailure, OutOfTime
from marginlab.notebook.bundle import build_page_bundle, build_plotly_bundle
from marginlab.services.datasets import ExampleRequest, GenerateRequest, describe_example, generate_dataset
from marginlab.services.fit import describe_fit_failure, fit_and_trace
from marginlab.services.formula import FormulaRequest, preview_formulas
from marginlab.services.messages import describe_failure
from marginlab.services.remedies import REMEDIABLE_STATUSES, find_remedy
from marginlab.services.schemas.fit_request import FitRequest
from marginlab.services.trace import TraceRequest, trace_fitted
from marginlab.services.validation import MalformedRequestError, describe_validation_errors, parse_request

_logger = logging.getLogger(__name__)


def _fit(body: bytes, language: Language) -> Json:
    request = parse_request(FitRequest, body)
    try:
        return fit_and_trace(request, language)
    except FitFailure as failure:
        content = describe_fit_failure(failure, language)
    if content["status"] in REMEDIABLE_STATUSES:
        with suppress(OutOfTime):
            content["remedy"] = find_remedy(request, language)
    return content


def _trace(body: bytes, language: Language) -> Json:
    try:
        return trace_fitted(parse_request(TraceRequest, body), language)
    except FitFailure as failure:
        return describe_failure(failure, language)


_ROUTES: dict[str, Callable[[bytes, Language], Json | bytes]] = {
    "api/fit": _fit,
    "api/trace": _trace,
    "api/example": lambda body, language: describe_example(parse_request(ExampleRequest, body), language),
    "api/formula": lambda body, language: preview_formulas(parse_request(FormulaRequest, body), language),
    "api/generate": lambda body, _: generate_dataset(parse_request(GenerateRequest, body)),
    "healthz": lambda *_: {"status": "ok"},
    "bundles/page": lambda *_: build_page_bundle(),
    "bundles/plotly": lambda *_: build_plotly_bundle(),
}


def handle_request(path: str, body: bytes, language: Language, timeout_seconds: float) -> tuple[int, bytes]:
    """Return the HTTP status and the content of the response."""
    if path not in _ROUTES:
        return _build_error(404, translate("http.status.404", language))
    try:
        with enforce_time_limit(timeout_seconds):
            result = _ROUTES[path](body, language)
        return 200, result if isinstance(result, bytes) else serialise_json(result)
    except MalformedRequestError as error:
        return 422, serialise_json(describe_validation_errors(error.errors, language))
    except InputError as error:
        return _build_error(422, error.message.translate(language))
    except Exception:
        # Without a response the board would wait for its timeout, and then repeat the request.
        _logger.exception("request for %s failed", path)
        return _build_error(500, translate("http.internalError", language))


def _build_error(status: int, message: str) -> tuple[int, bytes]:
    return status, serialise_json({"message": message, "detail": []})

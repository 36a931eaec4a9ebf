"""The routes that take a problem: its fit, its worked solution, the check of an answer, and its views."""

from contextlib import suppress

from fastapi import Request, Response

from marginlab.learning.failures import FitFailure, OutOfTime
from marginlab.services import views
from marginlab.services.check import CheckRequest, check_answer
from marginlab.services.explain import ExplainRequest, describe_explain_failure, explain_solution
from marginlab.services.fit import describe_fit_failure, fit_and_trace
from marginlab.services.formula import FormulaRequest, preview_formulas
from marginlab.services.messages import describe_failure
from marginlab.services.remedies import REMEDIABLE_STATUSES, find_remedy
from marginlab.services.schemas.fit_request import FitRequest
from marginlab.services.trace import TraceRequest, trace_fitted
from marginlab.web.jobs import run_job
from marginlab.web.routing import (
    create_api_router,
    create_json_response,
    negotiate_language,
    respond_with_service,
    run_service,
)
from marginlab.workers.pool import OverloadedError

router = create_api_router()


@router.post("/fit")
async def post_fit(body: FitRequest, request: Request) -> Response:
    """Train a classifier on the points and trace its boundary."""
    try:
        return create_json_response(await run_service(request, fit_and_trace, body))
    except FitFailure as failure:
        language = negotiate_language(request)
        content = describe_fit_failure(failure, language)
    if content["status"] in REMEDIABLE_STATUSES:
        # A separate job, so that the failure is reported even if the search for a remedy times out.
        with suppress(OutOfTime, OverloadedError):
            content["remedy"] = await run_job(request, find_remedy, body, language, is_light=body.is_light)
    return create_json_response(content)


@router.post("/trace")
async def post_trace(body: TraceRequest, request: Request) -> Response:
    """Trace a classifier that /api/fit returned as `fitted` on another slice, without training."""
    return await respond_with_service(request, trace_fitted, body, describe_failure)


@router.post("/explain")
async def post_explain(body: ExplainRequest, request: Request) -> Response:
    """Work through the problem step by step, in LaTeX and MathML, with exact values where they can be proved."""
    return await respond_with_service(request, explain_solution, body, describe_explain_failure)


@router.post("/check")
async def post_check(body: CheckRequest, request: Request) -> Response:
    """Mark an answer: report which condition fails at which point, and trace the student's own boundary."""
    return await respond_with_service(request, check_answer, body, describe_failure)


@router.post("/formula")
async def post_formula(body: FormulaRequest, request: Request) -> Response:
    """Parse a typed kernel or φ: typeset each formula and list its free letters, or locate its error."""
    return create_json_response(await run_service(request, preview_formulas, body))


@router.post("/views/network")
async def post_network_view(body: views.NetworkRequest, request: Request) -> Response:
    """Return g as a formula, and the units of its network with their weights and their values at the points."""
    return await respond_with_service(request, views.build_network_view, body, describe_fit_failure)


@router.post("/views/space")
async def post_space_view(body: views.SpaceRequest, request: Request) -> Response:
    """Lift the points by up to three features, with the separating plane; or return the surface of g."""
    return await respond_with_service(request, views.build_space_view, body, describe_fit_failure)


@router.post("/views/weights")
async def post_weights_view(body: views.WeightsRequest, request: Request) -> Response:
    """Find the linear classifier of maximum margin and, in 1-D, the feasible regions of the (w, w0) plane."""
    return await respond_with_service(request, views.build_weights_view, body, describe_fit_failure)

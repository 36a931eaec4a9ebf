"""POST /api/experiments/…"""

from collections.abc import AsyncIterator, Callable

from fastapi import Request, Response

from marginlab.core.i18n import Language
from marginlab.core.json import Json
from marginlab.services import experiments
from marginlab.services.schemas.experiment_schemas import CoverRequest, SearchRequest, SweepRequest
from marginlab.services.schemas.fit_request import FitRequest, HeldOutRequest
from marginlab.web.jobs import STREAM_OPTIONS, JobStream
from marginlab.web.routing import create_api_router, create_json_response, negotiate_language, run_service

router = create_api_router()


async def _respond_with_stream[Body](
    request: Request, service: Callable[[Body, Language, experiments.JobRunner], AsyncIterator[Json]], body: Body
) -> Response:
    stream = JobStream(request)
    return await stream.create_response(service(body, negotiate_language(request), stream.run_step))


@router.post("/experiments/search", **STREAM_OPTIONS)
async def post_search(body: SearchRequest, request: Request) -> Response:
    """Stream an SVM's validation error over a coarse or fine grid of C and one parameter of its kernel."""
    return await _respond_with_stream(request, experiments.stream_search, body)


@router.post("/experiments/degrees", **STREAM_OPTIONS)
async def post_degrees(body: SweepRequest, request: Request) -> Response:
    """Stream the model's learner on the polynomials of degree 1, 3, 5 and 9, each with its regions."""
    return await _respond_with_stream(request, experiments.stream_degrees, body)


@router.post("/experiments/prior", **STREAM_OPTIONS)
async def post_prior(body: SweepRequest, request: Request) -> Response:
    """Stream the errors and ‖w‖ of logistic regression or least squares for σ² from 0.001 to a million."""
    return await _respond_with_stream(request, experiments.stream_priors, body)


@router.post("/experiments/cover", **STREAM_OPTIONS)
async def post_cover(body: CoverRequest, request: Request) -> Response:
    """Stream Cover's curves, then how many random labellings of random points were separable at each n."""
    return await _respond_with_stream(request, experiments.stream_cover, body)


@router.post("/experiments/separability")
async def post_separability(body: FitRequest, request: Request) -> Response:
    """Decide whether a hyperplane separates each machine's points in the model's features."""
    return create_json_response(await run_service(request, experiments.decide_separability, body))


@router.post("/experiments/bayes")
async def post_bayes(body: HeldOutRequest, request: Request) -> Response:
    """Compare the model with the Bayes classifier, if the points could come from N((0,0), I) and N((1,1), I)."""
    return create_json_response(await run_service(request, experiments.compare_with_bayes, body))

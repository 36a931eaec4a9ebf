"""The routes that step through training."""

from fastapi import Request, Response

from marginlab.services import steps
from marginlab.services.messages import describe_failure
from marginlab.web.routing import create_api_router, respond_with_service

router = create_api_router()


@router.post("/steps")
async def post_steps(body: steps.StepsRequest, request: Request) -> Response:
    """List every step of SMO or of the perceptron on one two-class problem."""
    return await respond_with_service(request, steps.list_steps, body, describe_failure)


@router.post("/steps/frames")
async def post_step_frames(body: steps.FramesRequest, request: Request) -> Response:
    """Trace the classifier that the multipliers of some steps give, with no training."""
    return await respond_with_service(request, steps.trace_frames, body, describe_failure)

"""The page, its files, the API's reference and the health check."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse

from marginlab.services.page_files import PLOTLY_VERSION, render_template
from marginlab.web import assets
from marginlab.web.jobs import get_settings
from marginlab.web.openapi import describe_limits, describe_type
from marginlab.web.routing import negotiate_language

router = APIRouter()


def _render_page(request: Request, template: str, **context: object) -> Response:
    html = render_template(
        template,
        static_url=f"static/{assets.compute_static_version(get_settings(request).rooms)}/",
        plotly_url=f"plotly/{PLOTLY_VERSION}/plotly.min.js",
        language=negotiate_language(request),
        **context,
    )
    return HTMLResponse(html, headers={"Cache-Control": "no-cache", "Vary": "Accept-Language"})


@router.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
async def get_page(request: Request) -> Response:
    return _render_page(request, "index.html", listens_publicly=get_settings(request).host in ("0.0.0.0", "::"))


@router.get("/docs", include_in_schema=False)
def get_reference(request: Request) -> Response:
    api = request.app.openapi()
    return _render_page(
        request, "reference.html", api=api, describe_type=describe_type, describe_limits=describe_limits
    )


@router.get("/healthz")
async def get_health() -> dict[str, str]:
    """Respond 200 once fits can be served."""
    return {"status": "ok"}


@router.get("/static/{version}/{name:path}", include_in_schema=False)
async def get_static_file(request: Request, version: str, name: str) -> Response:
    has_rooms = get_settings(request).rooms
    if not (asset := assets.load_static_assets(has_rooms).get(name)):
        raise HTTPException(404)
    return asset.create_response(request, is_current=version == assets.compute_static_version(has_rooms))


@router.get("/plotly/{version}/plotly.min.js", include_in_schema=False)
def get_plotly_bundle(request: Request, version: str) -> Response:
    return assets.PLOTLY_BUNDLE.create_response(request, is_current=version == PLOTLY_VERSION)

"""The routes that generate, import and export data."""

from typing import Annotated

from fastapi import Query, Request, Response

from marginlab.services import datasets, exports
from marginlab.web.downloads import create_attachment, describe_download
from marginlab.web.jobs import run_job
from marginlab.web.routing import create_api_router, create_json_response, negotiate_language, run_service
from marginlab.workers.jobs import serialise_result

_FILE = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}, "required": True}

router = create_api_router()


@router.post("/generate")
async def post_generate(body: datasets.GenerateRequest) -> Response:
    """Draw a seeded sample. The same request always gives the same points."""
    return create_json_response(datasets.generate_dataset(body))


@router.post("/example")
async def post_example(body: datasets.ExampleRequest, request: Request) -> Response:
    """Return a real data set with its credit. Its names follow Accept-Language."""
    return create_json_response(datasets.describe_example(body, negotiate_language(request)))


@router.post("/import", openapi_extra={"requestBody": _FILE})
async def post_import(options: Annotated[datasets.ImportOptions, Query()], request: Request) -> Response:
    """Read labelled points from delimited or aligned text, a workbook, LIBSVM, ARFF or KEEL."""
    content = await request.body()
    arguments, is_light = (content, options, negotiate_language(request)), datasets.is_light_import(content, options)
    result = await run_job(request, serialise_result, datasets.import_dataset, arguments, is_light=is_light)
    return create_json_response(result)


@router.post("/export/csv", **describe_download("text/csv"))
async def post_export_csv(body: exports.TableRequest, request: Request) -> Response:
    """Write the points with their prediction, g, α and ξ. Where no fit exists, write the points alone."""
    return create_attachment(await run_service(request, exports.export_table, body), "text/csv", "csv")


@router.post("/export/python", **describe_download("text/x-python"))
async def post_export_python(body: exports.ScriptRequest, request: Request) -> Response:
    """Write a script that repeats the fit with scikit-learn."""
    return create_attachment(await run_service(request, exports.export_script, body), "text/x-python", "py")


@router.post("/export/html", **describe_download("text/html"))
async def post_export_html(body: exports.FigureRequest, request: Request) -> Response:
    """Put a Plotly figure, with Plotly itself, in one file that works offline."""
    return create_attachment(await run_service(request, exports.export_figure, body), "text/html", "html")


@router.post("/qr", response_class=Response, responses={200: {"content": {"image/svg+xml": {}}}})
async def post_qr(body: exports.QrRequest, request: Request) -> Response:
    """Draw a QR code."""
    return Response(await run_service(request, exports.export_qr_code, body), media_type="image/svg+xml")

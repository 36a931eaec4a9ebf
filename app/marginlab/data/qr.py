"""A link as a QR code."""

from io import BytesIO
from typing import TYPE_CHECKING

from marginlab.core.errors import InputError
from marginlab.core.i18n import Message

if TYPE_CHECKING:
    from segno import QRCode

# What the largest QR code holds.
MAX_QR_BYTES = 2953


def render_qr_code(text: str, mask: int | None = None) -> bytes:
    """Return an SVG that scales to any size, black on white, in the smallest version that holds the text."""
    svg = BytesIO()
    _encode_text(text, mask).save(svg, kind="svg", light="white", omitsize=True, xmldecl=False)
    return svg.getvalue()


def find_qr_mask(text: str) -> int:
    """Return the most readable mask. The search takes most of the time of a code, so similar texts can share it."""
    return _encode_text(text, None).mask


def _encode_text(text: str, mask: int | None) -> QRCode:
    import segno

    data = text.encode()
    if len(data) > MAX_QR_BYTES:
        raise InputError(Message("qr.tooLong"))
    return segno.make_qr(data, error="L", mode="byte", mask=mask)

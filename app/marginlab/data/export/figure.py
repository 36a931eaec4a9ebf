"""A Plotly figure as one HTML file that needs no network."""

import re
from collections.abc import Mapping, Sequence
from html import escape

from marginlab.core.i18n import Language

_CONFIG = {"responsive": True, "scrollZoom": True, "displaylogo": False, "showSendToCloud": False}
# Plotly would write these into the page unescaped. The figure fills the window instead.
_SIZING = ("width", "height", "template")


def escape_plotly_text(text: object) -> str:
    """Plotly interprets tags, $…$ and %{…} in a name or a title."""
    return re.sub(r"[&<>$%]", lambda match: f"&#{ord(match[0])};", str(text))


def export_html(data: Sequence[object], layout: Mapping[str, object], title: str, language: Language) -> bytes:
    import plotly.io

    figure = {"data": data, "layout": {key: value for key, value in layout.items() if key not in _SIZING}}
    plot = plotly.io.to_html(figure, _CONFIG, include_plotlyjs=True, full_html=False, validate=False, div_id="figure")
    return f"""<!doctype html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>html, body, body > div {{ height: 100%; margin: 0; }}</style>
</head>
<body>{plot}</body>
</html>
""".encode()

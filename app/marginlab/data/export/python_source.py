"""Arrays and comments as Python source."""

import textwrap
from collections.abc import Iterable


def format_array(items: Iterable[object]) -> str:
    """Write items in lines of about 100 columns. textwrap would break a line inside a label."""
    lines = [""]
    for text in map(repr, items):
        if lines[-1] and len(lines[-1]) + len(text) > 94:
            lines.append("")
        lines[-1] += f" {text},"
    if len(lines) == 1:
        return f"np.array([{lines[0][1:-1]}])"
    return "np.array([\n" + "".join(f"   {line}\n" for line in lines) + "])"


def format_comment(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(text, 100, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")

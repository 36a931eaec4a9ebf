"""Reading typeset mathematics off the page."""

READ_TEXT_SCRIPT = r"""(element) => {
    const read = (node) => {
        if (node.nodeType === Node.TEXT_NODE) return node.data;
        if (node.nodeType !== Node.ELEMENT_NODE || node.hidden) return "";
        const parts = [...node.childNodes].map(read);
        if (node.localName === "mfrac") return parts.join("/");
        if (node.localName === "msqrt") return `√${parts.join("")}`;
        return parts.join("") + ({th: "|", td: "|", tr: "¶"}[node.localName] ?? "");
    };
    return read(element).normalize("NFKC");
}"""


def remove_whitespace(text):
    return "".join(text.split())


def wait_for_text(lab, locator, *expected):
    """Wait until the element holds each text. A fraction is a/b, scripts are in line, and | ends a table's cell."""
    try:
        lab.wait_until(
            lambda: all(
                remove_whitespace(text) in remove_whitespace(locator.evaluate(READ_TEXT_SCRIPT)) for text in expected
            )
        )
    except AssertionError:
        raise AssertionError(f"{expected} is not all in: {locator.evaluate(READ_TEXT_SCRIPT)}") from None

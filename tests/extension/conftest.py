from tests.browser.conftest import chromium, get_browser, get_persistent_context, open_lab

__all__ = ["chromium", "get_browser", "get_persistent_context", "open_lab"]

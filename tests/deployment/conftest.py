from tests.browser.conftest import browser, open_lab

__all__ = ["browser", "open_lab"]

import pytest
from playwright.sync_api import expect

from tests.drawing import DESKTOP


@pytest.fixture
def logging_page(browser):
    """Unlike those of `new_page`, it may log what was blocked."""
    with browser.new_context(viewport=DESKTOP) as context:
        context.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        yield context.new_page()

import shutil

import httpx2
import pytest
from playwright.sync_api import sync_playwright

from nextq.v1.learner_pb2 import CreateTokenRequest


@pytest.fixture
def token(teacher):
    return lambda course_id, learner_id: (
        teacher.learners.CreateToken(CreateTokenRequest(course_id=course_id, learner_id=learner_id)).token
    )


@pytest.fixture
def visitor(suite):
    """Keeps cookies and follows redirects, as a browser without JavaScript does."""
    with httpx2.Client(base_url=suite.web_url, follow_redirects=True, trust_env=False, timeout=600) as client:
        yield client


@pytest.fixture
def signed_in(visitor, suite):
    assert visitor.post("/", data={"do": "sign_in", "key": suite.key}).url.path == "/teach/"
    return visitor


# Playwright holds this thread's event loop, so it must be gone before any async test runs.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.fail("The browser tests need Chromium on PATH. On Debian: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def new_page(browser, suite):
    """Opens a page in a profile of its own. A script error, or a request to another site, fails the test."""
    contexts, faults = [], []

    def make(**options):
        contexts.append(browser.new_context(base_url=suite.web_url, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(300_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        return page

    yield make
    for context in contexts:
        context.close()
    assert not faults

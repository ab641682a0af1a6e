"""What stands between the pages and other sites, and the limit on what one request may send."""

from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.types import Message

from shared.errors import Invalid

HEADERS = [
    (
        "content-security-policy",
        "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self' data:; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    ),
    # With no-referrer, browsers would also blank the Origin of our own posts.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
]


def is_cross_site(request: Request, public_url: str) -> bool:
    """Whether another origin's page sent this. SameSite cannot tell: it ignores ports and subdomains."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    # Browsers send that header only over HTTPS or to localhost. A post with no Origin is not a browser's.
    origin = request.headers.get("origin")
    hosts = (request.headers.get("host"), urlsplit(public_url).netloc.lower())
    return origin is not None and origin.partition("://")[2] not in filter(None, hosts)


def limited(request: Request, mebibytes: int) -> Request:
    """The same request, but reading more of its body than this raises `Invalid`."""
    size = 0

    async def receive() -> Message:
        nonlocal size
        message = await request.receive()
        size += len(message.get("body", b""))
        if size > mebibytes << 20:
            raise Invalid(f"This request can be at most {mebibytes} MiB. Nothing was saved.")
        return message

    return Request(request.scope, receive)

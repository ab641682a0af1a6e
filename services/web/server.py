"""Puts the web service together."""

import logging
import signal
from pathlib import Path

import grpc
import uvicorn
from prometheus_client import start_http_server
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from services.web import gateway
from services.web.guards import HEADERS
from services.web.pages import asking, courses, drafts, imports, links, questions, queue, quiz, reports, texts
from services.web.routes import missing
from shared.rpc.peers import CHANNEL_OPTIONS
from shared.rpc.server import STOP_SECONDS, check_ports
from shared.settings import Service, Settings, join_address
from shared.tls import Certificate

_PAGES = (quiz, asking, courses, reports, questions, imports, texts, drafts, queue, links)

log = logging.getLogger(__name__)


def application(settings: Settings, channel: grpc.aio.Channel) -> Starlette:
    origins = [origin.rstrip("/").lower() for origin in settings.allowed_origins.replace(",", " ").split()]
    cors = Middleware(
        CORSMiddleware,
        allow_origins=origins,
        allow_methods=["POST"],
        allow_headers=["authorization", gateway.TIMEOUT_HEADER],
    )
    routes: list[BaseRoute] = [
        *(route for module in _PAGES for route in module.ROUTES),
        Mount("/api", routes=[Route("/{method:path}", gateway.call, methods=["POST"])], middleware=[cors]),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        Route("/healthz", PlainTextResponse("ok")),
    ]
    app = Starlette(
        routes=routes, exception_handlers={404: missing, ClientDisconnect: lambda *_: Response(None, 400)}
    )
    app.state.settings, app.state.channel = settings, channel
    return app


async def run(settings: Settings) -> None:
    check_ports(Service.WEB, settings)
    port = settings.port + Service.WEB.port_offset
    if settings.metrics_port:
        start_http_server(settings.metrics_port + Service.WEB.port_offset, settings.host)
    async with grpc.aio.insecure_channel(settings.address(Service.ORCHESTRATOR), CHANNEL_OPTIONS) as channel:
        config = uvicorn.Config(
            application(settings, channel),
            settings.host,
            port,
            headers=HEADERS,
            server_header=False,
            lifespan="off",
            log_config=None,
            # Addresses hold tokens and learners' names.
            access_log=False,
            timeout_graceful_shutdown=STOP_SECONDS,
        )
        if settings.has_tls:
            config.load()
            config.ssl = Certificate(settings).for_http()
        server = uvicorn.Server(config)
        # Once it has stopped, uvicorn raises the signal again, which would end the process as a failure.
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, server.handle_exit)
        log.info("serving", extra={"fields": {"address": join_address(settings.host, port)}})
        await server.serve()
    log.info("stopped")

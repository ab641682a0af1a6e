"""Puts the retriever together."""

from functools import partial

from services.retriever.encoder import Encoder
from services.retriever.handler import RetrieverHandler
from services.retriever.passage_handler import PassageHandler
from shared.lazy import Lazy
from shared.rpc.server import serve
from shared.settings import Service, Settings
from shared.store.connection import Store
from shared.text.forms import Language


async def run(settings: Settings) -> None:
    store = Store(settings)
    encoders: Lazy[Language, Encoder] = Lazy(partial(Encoder, settings=settings))
    await serve(
        Service.RETRIEVER, [RetrieverHandler(store, encoders), PassageHandler(store, encoders)], settings
    )
    await store.close()

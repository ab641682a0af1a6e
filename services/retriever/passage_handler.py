"""The retriever's gRPC methods for course texts."""

import asyncio
from collections.abc import AsyncIterator

from nextq.v1 import passage_search_pb2 as pb
from nextq.v1.passage_search_pb2_grpc import PassageSearchServiceServicer
from services.retriever.encoder import Encoder
from services.retriever.passage_index import PassageIndex
from services.retriever.passage_updates import PassageUpdates
from services.retriever.revisions import Revisions
from shared.documents.passages import MAX_COURSE_PASSAGES
from shared.errors import Invalid
from shared.lazy import Lazy
from shared.models.results import RecentResults
from shared.models.tensors import Floats
from shared.rpc.calls import Context
from shared.rpc.translate import to_message
from shared.store.connection import Store
from shared.text.forms import Language
from shared.text.words import content_words

# Room for the largest course and some more. A small course counts as 100, for its fixed costs.
_PASSAGES_IN_MEMORY = MAX_COURSE_PASSAGES * 5 // 4


class PassageHandler(PassageSearchServiceServicer):
    def __init__(self, store: Store, encoders: Lazy[Language, Encoder]) -> None:
        self._indexes: Revisions[PassageIndex] = Revisions(
            PassageUpdates(store, encoders).update,
            _PASSAGES_IN_MEMORY,
            lambda index: max(len(index.entries), 100),
        )
        self._queries: RecentResults[Floats] = RecentResults()

    async def IndexTexts(
        self, request: pb.IndexTextsRequest, context: Context
    ) -> AsyncIterator[pb.IndexTextsResponse]:
        async for done, total in self._indexes.progress(request.texts.course_uid, request.texts.revision):
            yield to_message({"progress": {"done": done, "total": total}}, pb.IndexTextsResponse)

    async def SearchPassages(
        self, request: pb.SearchPassagesRequest, context: Context
    ) -> pb.SearchPassagesResponse:
        if request.limit < 0:
            raise Invalid("limit cannot be negative.")
        index = await self._indexes.at(request.texts.course_uid, request.texts.revision)
        if (encoder := index.encoder) is None or not index.entries:
            return pb.SearchPassagesResponse()
        [vector] = await self._queries.get(
            (encoder.id, request.query), lambda: encoder.embed([request.query])
        )
        matches = await asyncio.to_thread(
            lambda: index.search(vector, content_words(request.query), request.limit or 5, request.file)
        )
        return to_message({"matches": matches}, pb.SearchPassagesResponse)

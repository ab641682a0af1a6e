"""The retriever's passage search, as the orchestrator's logic calls it."""

from collections.abc import AsyncIterator

from nextq.v1 import passage_search_pb2 as pb
from nextq.v1.passage_search_pb2_grpc import PassageSearchServiceStub
from shared.documents.passages import PassageMatch, TextVersion
from shared.rpc.peers import Peer
from shared.rpc.translate import from_message, to_message
from shared.store.courses import Course


class PassageSearch:
    def __init__(self, retriever: Peer) -> None:
        self._peer, self._stub = retriever, PassageSearchServiceStub(retriever.channel)

    async def index(self, texts: TextVersion) -> AsyncIterator[tuple[int, int]]:
        """Passages done, and passages to do, until the texts can be searched."""
        request = to_message({"texts": texts}, pb.IndexTextsRequest)
        async for reply in self._peer.stream(self._stub.IndexTexts, request):
            yield reply.progress.done, reply.progress.total

    async def search(self, course: Course, query: str, limit: int = 5, file: str = "") -> list[PassageMatch]:
        """The passages most likely to answer `query`, best first; only those of `file`, if it is given."""
        if not course.text_revision:
            return []
        texts = TextVersion(course.uid, course.text_revision)
        request = to_message(
            {"texts": texts, "query": query, "limit": limit, "file": file}, pb.SearchPassagesRequest
        )
        reply = await self._peer.call(self._stub.SearchPassages, request)
        return [from_message(match, PassageMatch) for match in reply.matches]

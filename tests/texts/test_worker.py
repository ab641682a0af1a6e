import sys
from contextlib import aclosing

import psutil
import pytest

from shared.documents import worker
from shared.documents.reading import read_document
from shared.errors import Invalid
from tests.texts.files import pdf, put

BOOK = pdf(*(put(f"Lock {number} is deep.", 72, 100) for number in range(25)))


async def test_progress_and_then_the_document():
    *progress, document = [update async for update in worker.read_apart("a.pdf", BOOK)]
    assert progress == [(10, 25), (20, 25), (25, 25)]
    assert document == read_document("a.pdf", BOOK)


async def test_a_refusal_is_passed_on():
    with pytest.raises(Invalid, match="not a PDF"):
        await anext(worker.read_apart("a.pdf", b"Just text."))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits a process's memory.")
async def test_a_file_that_needs_too_much_memory_is_refused(monkeypatch):
    monkeypatch.setattr(worker, "MAX_MEMORY_BYTES", 150 << 20)
    with pytest.raises(Invalid, match="150 MiB of memory"):
        await anext(worker.read_apart("a.pdf", pdf(put("x", 72, 100) * 1_000_000)))


async def test_giving_up_ends_the_process():
    before = set(psutil.Process().children())
    async with aclosing(
        worker.read_apart("a.pdf", pdf(*[put("Locks lift boats.", 72, 100)] * 3000))
    ) as updates:
        await anext(updates)
        [child] = set(psutil.Process().children()) - before
    assert not child.is_running()

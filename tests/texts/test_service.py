"""Course texts through the command, the API and the retriever, with real models."""

import asyncio
import json

import grpc
import pytest
from click.testing import CliRunner

from nextq import Client, paged
from nextq.v1 import course_pb2
from nextq.v1 import text_pb2 as pb
from services.cli.main import main
from services.cli.suite import Suite
from services.orchestrator.passage_search import PassageSearch
from services.retriever import passage_updates
from services.retriever.encoder import Encoder
from shared.documents.reading import read_document
from shared.errors import Conflict, Invalid, NotFound
from shared.lazy import Lazy
from shared.rpc.peers import Peer
from shared.settings import Service
from shared.store import texts as text_store
from shared.store.connection import Store
from shared.store.courses import Courses
from shared.store.keys import CoursePart
from shared.store.texts import Texts
from tests.texts.files import pdf, put

EARTH = """# Volcanoes
Magma that reaches the surface is called lava. It cools into basalt.
# Glaciers
A glacier carves a valley with steep sides and a flat floor.
# Deserts
Wind piles sand into dunes, which creep forward a few metres a year.
# Exercises
What do glaciers carve? Is it a tunnel?
"""
KOREAN = "# 조석\n밀물과 썰물은 달의 인력 때문에 생긴다.\n# 태풍\n태풍은 따뜻한 열대 바다에서 발생한다."


@pytest.fixture(scope="module")
def suite(suite_settings):
    """One of its own, since a test stops the retriever."""
    with Suite(suite_settings(), (Service.ORCHESTRATOR, Service.RETRIEVER)) as running:
        yield running


@pytest.fixture
def client(suite):
    with Client(suite.address, suite.key) as connected:
        yield connected


@pytest.fixture
def course(client, request):
    client.courses.CreateCourse(course_pb2.CreateCourseRequest(course_id=request.node.name))
    return request.node.name


@pytest.fixture
async def store(suite):
    opened = Store(suite.settings)
    yield opened
    await opened.close()


@pytest.fixture
async def search(suite, store, course):
    peer = Peer(Service.RETRIEVER, suite.settings)

    async def found(query, **options):
        return await PassageSearch(peer).search(await Courses(store).get(course), query, **options)

    yield found
    await peer.channel.close()


def add(client, course, name, content, **fields):
    data = content.encode() if isinstance(content, str) else content
    replies = list(client.add_text(pb.AddTextRequest(course_id=course, name=name, **fields), data))
    return next(reply.result for reply in replies if reply.HasField("result"))


def names(client, course):
    request = pb.ListTextsRequest(course_id=course, page_size=1)
    return [text.name for page in paged(client.texts.ListTexts, request) for text in page.texts]


def status(call):
    with pytest.raises(grpc.RpcError) as failure:
        call()
    return failure.value.code().name


async def test_search_finds_by_meaning_and_shows_what_is_off_the_subject(client, course, search):
    assert await search("What is lava?") == []
    add(client, course, "earth.md", EARTH)
    matches = await search("How does moving ice shape the land?")
    assert matches[0].passage.source == "earth.md, Glaciers"
    assert len(matches) == 3, "the exercise is not searched"
    on, off = (await search("What is lava?"))[0], (await search("Who wrote the first opera?"))[0]
    assert (on.passage.topic, on.word_share, off.word_share) == ("Volcanoes", 1, 0)
    assert on.cosine > off.cosine + 0.2


async def test_korean_joins_an_english_course(client, course, search):
    add(client, course, "earth.md", EARTH)
    add(client, course, "바다.md", KOREAN)
    assert (await search("썰물은 왜 생기나요?"))[0].passage.source == "바다.md, 조석"
    assert (await search("What is lava?"))[0].passage.topic == "Volcanoes"
    assert {match.passage.file for match in await search("What is lava?", file="바다.md")} == {"바다.md"}


async def test_replacing_and_deleting_reach_search_and_leave_nothing(client, course, search, store):
    assert add(client, course, "earth.md", EARTH).outcome == pb.TEXT_OUTCOME_ADDED
    add(client, course, "sky.txt", "Thunder follows lightning.")
    assert add(client, course, "earth.md", EARTH).outcome == pb.TEXT_OUTCOME_UNCHANGED
    change = add(client, course, "earth.md", "Lava can also cool into obsidian.")
    assert (change.outcome, change.revision, names(client, course)) == (
        pb.TEXT_OUTCOME_REPLACED,
        3,
        ["earth.md", "sky.txt"],
    )
    assert [match.passage.text for match in await search("What does lava cool into?")] == [
        "Lava can also cool into obsidian.",
        "Thunder follows lightning.",
    ]
    for name in names(client, course):
        client.texts.DeleteText(pb.DeleteTextRequest(course_id=course, name=name))
    assert await search("What does lava cool into?") == []
    parts = (CoursePart.TEXTS, CoursePart.PASSAGES, CoursePart.PASSAGE_INDEX)
    assert await store.call("exists", *map((await Courses(store).get(course)).key, parts)) == 0


async def test_another_replica_computes_only_what_is_new(client, course, suite, store, monkeypatch):
    analysed, analyse = [], passage_updates.analyse_passages

    async def counted(passages, encoder):
        analysed.extend(passage.topic for passage in passages)
        return await analyse(passages, encoder)

    monkeypatch.setattr(passage_updates, "analyse_passages", counted)
    add(client, course, "earth.md", EARTH)
    stored = await Courses(store).get(course)
    replica = passage_updates.PassageUpdates(store, Lazy(lambda language: Encoder(language, suite.settings)))
    index = await replica.update(stored.uid, None, lambda done, total: None)
    assert (len(index.entries), analysed) == (3, [])
    await Texts(store).put(stored, read_document("earth.md", EARTH.replace("basalt", "rock").encode()))
    index = await replica.update(stored.uid, index, lambda done, total: None)
    assert (index.revision, analysed) == (2, ["Volcanoes"])


async def test_the_last_page_of_a_book_is_found(client, course, search):
    pages = [put(f"Lock {number} lifts barges.", 72, 100) for number in range(298)]
    book = pdf(*pages, "", put("The canal was dug by Welsh miners.", 72, 100))
    replies = list(client.add_text(pb.AddTextRequest(course_id=course, name="canal.pdf"), book))
    assert list(dict.fromkeys(reply.WhichOneof("update") for reply in replies)) == [
        "reading",
        "result",
        "indexing",
    ]
    text = next(reply.result.text for reply in replies if reply.HasField("result"))
    assert (text.page_count, list(text.unreadable_pages)) == (300, [299])
    assert (await search("Who dug the canal?"))[0].passage.place.endswith("300")


def test_a_bad_file_leaves_the_old_text(client, course):
    add(client, course, "a.txt", "Thunder follows lightning.")
    assert status(lambda: add(client, course, "a.txt", b"\0\1\2")) == "INVALID_ARGUMENT"
    [passage] = client.texts.ListPassages(pb.ListPassagesRequest(course_id=course, name="a.txt")).passages
    assert passage.text == "Thunder follows lightning."


def test_a_repeated_request_does_not_undo_a_later_change(client, course):
    first = add(client, course, "a.txt", "It is old.", request_id="r")
    later = add(client, course, "a.txt", "It is new.")
    assert add(client, course, "a.txt", "It is old.", request_id="r") == first
    assert list(client.texts.ListTexts(pb.ListTextsRequest(course_id=course)).texts) == [later.text]
    assert status(lambda: add(client, course, "a.txt", "It is other.", request_id="r")) == "ALREADY_EXISTS"


def test_pages_of_passages_never_mix_two_versions(client, course):
    add(client, course, "earth.md", EARTH)
    request = pb.ListPassagesRequest(course_id=course, name="earth.md", page_size=3)
    assert [[p.number for p in page.passages] for page in paged(client.texts.ListPassages, request)] == [
        [1, 2, 3],
        [4],
    ]
    add(client, course, "earth.md", EARTH.replace("basalt", "rock"))
    assert status(lambda: client.texts.ListPassages(request)) == "ABORTED"


async def test_the_store_is_atomic(course, store, monkeypatch):
    texts, stored = Texts(store), await Courses(store).get(course)
    versions = [read_document("a.md", f"# A\nIt is {n}.\n# B\nIt is {n}.".encode()) for n in range(10)]
    changes = await asyncio.gather(*(texts.put(stored, version) for version in versions))
    assert sorted(change.revision for change in changes) == list(range(1, 11))
    assert len({passage.text async for passage in texts.passages(stored)}) == 1

    replaced = min(changes, key=lambda change: change.revision).text
    with pytest.raises(Conflict):
        await texts.read(stored.uid, replaced)
    await texts.keep_analyses(stored.uid, replaced, {1: b"late"})
    assert await texts.analyses(stored.uid, replaced, [1]) == [None]

    monkeypatch.setattr(text_store, "MAX_COURSE_PASSAGES", 3)
    with pytest.raises(Invalid, match="Nothing was saved"):
        await texts.put(stored, read_document("a.md", EARTH.encode()))
    assert await store.call("hlen", stored.key(CoursePart.PASSAGES)) == 2
    await Courses(store).delete(course)
    with pytest.raises(NotFound):
        await texts.put(stored, versions[0])


def test_the_command(suite, client, tmp_path):
    def nextq(*arguments, **options):
        environment = {"NEXTQ_URL": suite.address, "NEXTQ_KEY": suite.key, "NEXTQ_COURSE": "typed"}
        return CliRunner().invoke(main, list(map(str, arguments)), env=environment, **options)

    for folder in ("one", "two"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "notes.md").write_text(EARTH)
    (tmp_path / "bad.pdf").write_text("Just text.")
    (tmp_path / "scan.pdf").write_bytes(pdf(put("It has a cover.", 72, 100), "", ""))

    assert nextq("add", tmp_path / "bad.pdf").exit_code == 2
    assert status(lambda: names(client, "typed")) == "NOT_FOUND"
    assert (
        "one would replace the other"
        in nextq("add", tmp_path / "one/notes.md", tmp_path / "two/notes.md").stderr
    )

    added = nextq("add", tmp_path)
    assert (added.exit_code, "bad.pdf: The file is damaged" in added.stderr) == (2, True)
    assert "Added one/notes.md: 4 passages." in added.stdout
    assert "No readable text on pages 2-3." in added.stdout
    assert nextq("add", "-", "--name", "sky.txt", input="Thunder [red] rolls.").exit_code == 0
    assert nextq("text", "show", "sky.txt").stdout == "1. sky (prose)\nThunder [red] rolls.\n\n"
    assert nextq("text", "delete", "two/notes.md", "scan.pdf").exit_code == 0
    assert "has no text 'scan.pdf'" in nextq("text", "delete", "scan.pdf").stderr
    listed = nextq("text", "list", "--json").stdout.splitlines()
    assert [json.loads(line)["name"] for line in listed] == ["one/notes.md", "sky.txt"]


async def test_a_text_added_while_the_retriever_is_down_is_kept(client, course, suite, search):
    retriever = suite.processes[Service.RETRIEVER]
    retriever.kill()
    retriever.communicate()
    with pytest.raises(grpc.RpcError, match="The text is saved, but cannot be searched yet"):
        add(client, course, "earth.md", EARTH)
    suite.revive()
    assert (await search("What is lava?"))[0].passage.topic == "Volcanoes"

"""The pages without JavaScript: access, refusals, and what is kept when something fails."""

import re
from html import unescape

import grpc
import httpx2
import pytest
from msgspec.structs import replace

from nextq.v1.bank_pb2 import GetQuestionRequest
from nextq.v1.course_pb2 import GetCourseRequest
from nextq.v1.key_pb2 import CreateKeyRequest
from nextq.v1.learner_pb2 import ListLearnersRequest
from nextq.v1.question_pb2 import Question
from services.web.server import application
from tests.web.classes import sum_of

TEACHER_PAGES = (
    "class",
    "skips",
    "queue",
    "questions",
    "question",
    "import",
    "texts",
    "drafts",
    "links",
    "settings",
)


def learners(teacher, course_id):
    return {
        row.id: row
        for row in teacher.learners.ListLearners(ListLearnersRequest(course_id=course_id)).learners
    }


def test_every_teacher_page_shows_any_course_name_as_text(signed_in):
    name = '../<i>"수학"</i>?a=1&b#'
    assert signed_in.post("/teach/", data={"do": "create", "name": name}).url.params["course"] == name
    for page in TEACHER_PAGES:
        response = signed_in.get(f"/teach/{page}", params={"course": name})
        assert (response.status_code, "<i>" in response.text) == (200, False), page
        assert name in unescape(response.text)
    assert (
        signed_in.post("/teach/settings", params={"course": name}, data={"do": "delete"}).status_code == 400
    )
    signed_in.post("/teach/settings", params={"course": name}, data={"do": "delete", "confirm": name})
    assert signed_in.get("/teach/class", params={"course": name}).status_code == 404


def test_only_a_teacher_key_opens_the_teacher_pages(visitor, new_course, token):
    course_id = new_course()
    key = token(course_id, "Ann")
    for wrong, status in (("nonsense", 401), ("열쇠", 401), (key, 403)):
        assert visitor.post("/", data={"do": "sign_in", "key": wrong}).status_code == status
    for cookie, status in (("", 401), (key, 403)):
        for page in (*TEACHER_PAGES, "marks", "export"):
            headers = {"cookie": f"nextq_credential={cookie}"}
            assert visitor.get(f"/teach/{page}?course={course_id}", headers=headers).status_code == status, (
                page
            )


def test_a_course_key_opens_its_course_and_is_offered_nothing_else(visitor, teacher, new_course):
    own, other = new_course(), new_course()
    key = teacher.keys.CreateKey(CreateKeyRequest(course_id=own, label="Tutor")).secret
    assert visitor.post("/", data={"do": "sign_in", "key": key}).url.params["course"] == own
    for page in TEACHER_PAGES:
        response = visitor.get(f"/teach/{page}?course={own}")
        assert response.status_code == 200, page
        assert not re.search("Delete this course|>Courses<", response.text)
    refused = visitor.get(f"/teach/class?course={other}&lang=ko")
    assert (refused.status_code, "이 키로는 열 수 없는 강의입니다." in refused.text) == (403, True)
    made = visitor.post(
        "/api/nextq.v1.BankService/ImportBank",
        json={"course_id": "not mine", "create_course": True, "data": "V2h5PwlCZWNhdXNlLg=="},
        headers={"authorization": f"Bearer {key}"},
    )
    assert made.status_code == 403


def test_only_ticked_questions_are_deleted(signed_in, new_course):
    url = f"/teach/questions?course={new_course([sum_of(1, n, '') for n in (2, 3, 4)])}"
    assert signed_in.post(url, data={"do": "delete", "item": ""}).status_code == 400
    left = signed_in.post(url, data={"do": "delete", "item": ["1+2", "1+4"]}).text
    assert ("Deleted 2 questions." in left, set(re.findall(r"1 plus \d", left))) == (True, {"1 plus 3"})


def test_words_for_a_number_are_refused_in_korean_and_kept(visitor, new_course, token):
    home = visitor.get(f"/join/{token(new_course([sum_of(1, 2, '')]), 'Ann')}").url
    refused = visitor.post(f"{home}?lang=ko", data={"do": "answer", "item": "1", "answer": "글쎄요"})
    assert (refused.text.count("이 문제는 숫자 하나로 답하세요."), refused.text.count("글쎄요")) == (1, 1)
    assert "숫자로 답하세요" in visitor.get(home).text


@pytest.mark.parametrize(
    "headers",
    [{"sec-fetch-site": "cross-site"}, {"origin": "https://other.example"}, {"origin": "null"}],
    ids=str,
)
def test_a_post_from_another_origin_does_nothing(signed_in, teacher, new_course, headers):
    course_id = new_course()
    response = signed_in.post(
        f"/teach/links?course={course_id}", data={"do": "make", "names": "X"}, headers=headers
    )
    assert (response.status_code, learners(teacher, course_id)) == (403, {})


def test_links_are_made_all_or_none_and_end_when_revoked(signed_in, teacher, new_course, suite_log):
    course_id = new_course([sum_of(1, 2, "")])
    url = f"/teach/links?course={course_id}"
    for names in ("Ann\nBo\n Ann", "Ann\n" + "x" * 200):
        refused = signed_in.post(url, data={"do": "make", "names": names})
        assert (refused.status_code, names in refused.text, learners(teacher, course_id)) == (400, True, {})
    made = signed_in.post(url, data={"do": "make", "names": "7\t김민수\r\n\r\nBo Secretname\r\n"})
    links = re.findall(r'href="(http[^"]+/join/[^"]+)"', made.text)
    homes = [signed_in.get(link).url for link in links]
    assert "7 김민수" in signed_in.get(homes[0]).text
    assert "Bo Secretname" in signed_in.get(homes[1]).text
    signed_in.post(url, data={"do": "revoke", "item": "7 김민수"})
    assert [signed_in.get(page).status_code for page in (links[0], *homes)] == [401, 401, 200]
    assert not re.search("nql_|Secretname", suite_log.read_text())


def test_an_answer_sent_twice_counts_once_and_a_late_one_is_shown_back(visitor, teacher, new_course, token):
    course_id = new_course([sum_of(1, 2, ""), sum_of(30, 50, "")])
    home = visitor.get(f"/join/{token(course_id, 'Ann')}").url
    answer = {"do": "answer", "item": "1", "request_id": "first", "answer": "3"}
    assert [visitor.post(home, data=answer).status_code for _ in range(2)] == [200, 200]
    late = visitor.post(home, data=answer | {"request_id": "other tab", "answer": "a long essay"})
    assert (late.status_code, "a long essay" in late.text) == (400, True)
    progress = learners(teacher, course_id)["Ann"].progress
    assert (progress.right, progress.wrong) == (1, 0)


def test_editing_keeps_what_the_form_does_not_show(signed_in, teacher, new_course):
    course_id = new_course(
        [Question(id="q/1", text="Old?", references=["a"], source="p. 3", never_skip=True)]
    )
    url = f"/teach/question?course={course_id}&id=q/1"
    form = {"do": "save", "text": "Is a < b?\r\nSay.", "reference": ["yes", ""], "choice": ["no", "maybe"]}
    refused = signed_in.post(url, data=form)
    assert (refused.status_code, "maybe" in refused.text) == (400, True)
    signed_in.post(url, data=form | {"choice": ["no", "yes", ""]})
    saved = teacher.banks.GetQuestion(GetQuestionRequest(course_id=course_id, question_id="q/1")).question
    assert (saved.text, saved.choices, saved.source) == ("Is a < b?\nSay.", ["no", "yes"], "p. 3")
    assert not saved.never_skip


def test_no_retakes_differs_from_any_number(signed_in, teacher, new_course):
    course_id = new_course()
    for typed, status, limited in (("0", 200, True), ("9" * 30, 400, True), ("", 200, False)):
        response = signed_in.post(
            f"/teach/settings?course={course_id}", data={"do": "save", "retakes": typed}
        )
        settings = teacher.courses.GetCourse(GetCourseRequest(course_id=course_id)).course.settings
        assert (response.status_code, settings.HasField("retakes")) == (status, limited)


async def test_an_answer_outlives_an_outage(suite, tmp_path):
    async with grpc.aio.insecure_channel(f"unix:{tmp_path}/nobody") as channel:
        transport = httpx2.ASGITransport(application(suite.settings, channel))
        response = await httpx2.AsyncClient(transport=transport).post(
            "http://nextq/learn/0/",
            data={"do": "answer", "item": "1", "request_id": "r1", "answer": "My essay"},
        )
    assert response.status_code == 503
    assert all(kept in response.text for kept in ('value="My essay"', 'value="r1"', "Send again"))


async def test_behind_a_proxy_links_and_cookies_follow_the_public_url(suite, new_course):
    site = "https://quiz.example"
    async with grpc.aio.insecure_channel(suite.address) as channel:
        transport = httpx2.ASGITransport(application(replace(suite.settings, public_url=site), channel))
        client = httpx2.AsyncClient(
            transport=transport, base_url="http://quiz.example", headers={"origin": site}
        )
        cookie = (await client.post("/", data={"do": "sign_in", "key": suite.key})).headers["set-cookie"]
        made = await client.post(
            f"/teach/links?course={new_course()}",
            data={"do": "make", "names": "Ann"},
            headers={"cookie": cookie},
        )
    assert {"Secure", "HttpOnly", "Path=/teach/"} <= set(cookie.split("; "))
    assert f'href="{site}/join/nql_' in made.text


NOTES = """# History

The Atlas computer was built at the University of Manchester in 1962. Peter Denning described the working set
model in 1968. **Thrashing** happens when a system spends more time swapping pages than running programs.
"""


def test_from_lecture_notes_to_an_approved_question(signed_in, new_course):
    course = {"course": new_course()}
    files = [("file", ("notes.md", NOTES.encode())), ("file", ("broken.pdf", b"%PDF-"))]
    added = signed_in.post("/teach/texts", params=course, data={"do": "add"}, files=files)
    assert ("<h3>notes.md</h3>" in added.text, "broken.pdf: " in added.text) == (True, True)
    drafts = signed_in.post("/teach/drafts", params=course, data={"do": "generate", "count": "1"})
    edit = {"do": "approve", "item": first_item(drafts), "text": "My own wording?", "reference": "Mine"}
    assert "Approved 1 question." in signed_in.post("/teach/drafts", params=course, data=edit).text
    assert "My own wording?,Mine" in signed_in.get("/teach/export", params=course | {"format": "csv"}).text


def test_a_learners_question_reaches_the_queue_and_the_reply_comes_back(signed_in, new_course, token):
    course_id = new_course()
    asking, queue = (
        f"{signed_in.get('/join/' + token(course_id, 'Ann')).url}ask",
        f"/teach/queue?course={course_id}",
    )
    assert (
        "Waiting for a reply."
        in signed_in.post(asking, data={"do": "ask", "question": "When is the exam?"}).text
    )
    signed_in.post(
        queue, data={"do": "teach", "item": first_item(signed_in.get(queue)), "answer": "On 3 May."}
    )
    assert "On 3 May." in signed_in.get(asking).text
    assert "On 3 May." in signed_in.get(f"{queue}&state=replied").text


def first_item(response):
    return unescape(re.search(r'name="item" value="([^"]+)"', response.text)[1])

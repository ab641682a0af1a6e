"""In real Chromium."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import expect

from nextq import Quiz
from nextq.v1.ask_pb2 import AskRequest
from nextq.v1.course_pb2 import GetCourseRequest
from nextq.v1.question_pb2 import Question
from tests.web.classes import BOTH, KERNEL, SKIPPING

MARKUP = "</textarea><img src=x onerror=alert(1)><script>alert(2)</script> {{ 7*7 }}"
GIFT = f"""$CATEGORY: Systems

{SKIPPING[0][1]} {{={SKIPPING[0][2]}}}

{SKIPPING[1][1]} {{={KERNEL}}}

Write an essay on scheduling. {{}}
"""

expect.set_options(timeout=120_000)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def sign_in(page, suite):
    page.goto("/")
    page.get_by_label("Teacher key").fill(suite.key)
    press(page, "Sign in")
    page.wait_for_url("**/teach/")
    return page


def test_from_a_moodle_export_to_the_marks(new_page, suite, tmp_path):
    teacher, learner = sign_in(new_page(), suite), new_page()
    teacher.get_by_label("Name of a new course").fill("Systems 101")
    press(teacher, "Create")
    (tmp_path / "moodle.gift").write_text(GIFT)
    teacher.get_by_label("A file").set_input_files(tmp_path / "moodle.gift")
    press(teacher, "Check")
    expect(teacher.locator("#report")).to_contain_text("Found 3: 2 usable, 1 skipped")
    press(teacher, "Import 2 questions")
    expect(teacher.locator(".note")).to_contain_text("2 added")
    go(teacher, "Links")
    teacher.get_by_label("Class list").fill("Ann\n김민수")
    press(teacher, "Make links")

    learner.goto(teacher.locator(".ticket a").first.inner_text())
    assert "nql_" not in learner.url + learner.content() + learner.evaluate("document.cookie")
    learner.keyboard.insert_text(BOTH)
    learner.keyboard.press("Control+Enter")
    expect(learner.locator(".entry.skipped")).to_contain_text("Skipped, because you said")
    expect(learner.get_by_role("heading", level=1)).to_have_text("You have finished")

    go(teacher, "Skips")
    expect(teacher.locator("blockquote")).to_contain_text("core of the operating system")
    press(teacher, "Overrule: ask it")
    expect(teacher.locator(".note")).to_contain_text("undone")
    learner.reload()
    expect(learner.get_by_role("heading", level=1)).to_have_text("What is the kernel?")
    press(learner, "Pass")
    expect(learner.locator(".entry.passed")).to_be_visible()

    go(teacher, "Class")
    expect(teacher.get_by_role("row", name="김민수")).to_contain_text("Not reached")
    with teacher.expect_download() as download:
        go(teacher, "Export marks")
    assert "김민수,,1,not started" in download.value.path().read_text("utf-8-sig")

    go(teacher, "Questions")
    teacher.get_by_label("Tick all").check()
    teacher.get_by_label("What is the kernel?").uncheck()
    teacher.get_by_text("Delete the ticked questions").click()
    press(teacher, "Delete for good")
    expect(teacher.locator(".bank a")).to_have_text(["What is the kernel?"])


def test_markup_stays_text_on_a_korean_phone_and_in_the_queue(new_page, suite, new_course, token):
    course_id = new_course([Question(id="q", text="<b>1 더하기 2</b>는?", references=["3"], tolerance=0)])
    phone = new_page(locale="ko-KR", viewport={"width": 360, "height": 740}, is_mobile=True, has_touch=True)
    phone.goto(f"/join/{token(course_id, '<u>민수</u>')}")
    phone.get_by_role("textbox").fill(MARKUP + "x" * 200)
    press(phone, "제출")
    phone.get_by_text("채점에 이의가 있어요").tap()
    phone.get_by_label("이유를 적어 주세요").fill(MARKUP)
    press(phone, "선생님께 보내기")
    expect(phone.locator(".note")).to_contain_text("선생님께 보냈습니다")
    assert phone.evaluate("document.documentElement.scrollWidth") == 360

    teacher = sign_in(new_page(), suite)
    teacher.goto(f"/teach/queue?course={course_id}")
    for page in (phone, teacher):
        expect(page.locator("blockquote")).to_contain_text(MARKUP)
        expect(page.locator("main :is(img, script), b, u")).to_have_count(0)
    press(teacher, "Right")
    expect(teacher.get_by_text("Nothing here.")).to_be_visible()
    phone.reload()
    expect(phone.locator(".mark strong")).to_have_text("100%")


def test_another_sites_form_cannot_use_the_teachers_cookie(new_page, suite, teacher, new_course, tmp_path):
    course_id = new_course()
    # Another port of this host is the hard case: the browser does send the cookie.
    (tmp_path / "index.html").write_text(
        f'<form method="post" action="{suite.web_url}/teach/settings?course={course_id}">'
        f'<input name="confirm" value="{course_id}"><button name="do" value="delete">Win</button></form>'
    )
    page = sign_in(new_page(), suite)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        press(page, "Win")
        expect(page.get_by_role("alert")).to_contain_text("came from another site")
        other.shutdown()
    assert teacher.courses.GetCourse(GetCourseRequest(course_id=course_id)).course.id == course_id


def test_replying_to_one_item_keeps_what_was_typed_into_another(new_page, suite, teacher, new_course):
    course_id = new_course(SKIPPING)
    Quiz(teacher, course_id, "ann")
    for question in ("When is the field trip?", "Who marks the essays?"):
        teacher.asking.Ask(AskRequest(course_id=course_id, learner_id="ann", question=question))
    page = sign_in(new_page(), suite)
    page.goto(f"/teach/queue?course={course_id}")
    first, second = page.get_by_label("Your answer").all()
    first.fill("It is in May.")
    second.fill("Half a thought")
    page.get_by_role("button", name="Reply", exact=True).first.click()
    expect(page.locator(".note")).to_contain_text("Saved")
    expect(page.get_by_label("Your answer")).to_have_value("Half a thought")

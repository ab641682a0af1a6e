"""The command line, as a newcomer uses it."""

import json

BANK = """topic,question,answer
Sky,Why is the sky blue?,Air scatters blue light more than red light.
Sky,What is [bold]rain[/bold] made of?,Drops of water.
"""


def test_import_quiz_log_and_export(nextq_command, tmp_path):
    (bank := tmp_path / "weather.csv").write_text(BANK)
    assert "Course weather: 2 added" in nextq_command("import", bank).output
    assert "2 unchanged" in nextq_command("import", bank).output

    quiz = nextq_command(
        "quiz", "-c", "weather", "-l", "ann", input="Air scatters blue light more than red light\n\n/pass\n"
    )
    assert "Right." in quiz.output
    assert "2. What is [bold]rain[/bold] made of?" in quiz.output
    assert "1 right, 0 partly right, 0 wrong, 1 passed, 0 skipped. Mark: 50%." in quiz.output

    assert (
        "0 right, 1 partly right"
        in nextq_command("overrule", "ann", "-c", "weather", "--turn", 1, "--verdict", "partly-right").output
    )
    log = nextq_command("log", "ann", "-c", "weather").output
    assert "turn 1, right: Air scatters" in log
    assert "turn 1, the teacher ruled it partly right" in log

    nextq_command("export", tmp_path / "out.jsonl", "-c", "weather")
    assert "2 unchanged" in nextq_command("import", tmp_path / "out.jsonl", "-c", "weather").output


def test_a_token_is_enough_to_take_a_quiz(nextq_command, new_course):
    token = nextq_command(
        "learner", "token", "bo", "-c", new_course([("q", "Why?", "Because.")])
    ).output.strip()
    assert "1. Why?" in nextq_command("quiz", "--token", token, input="").output


def test_a_dry_run_needs_no_server(nextq_command, tmp_path, monkeypatch):
    monkeypatch.setenv("NEXTQ_DATA_DIR", str(tmp_path))
    (bank := tmp_path / "bank.csv").write_text(BANK + "Sky,What is snow?,\n")
    report = json.loads(nextq_command("import", bank, "--dry-run", "--json").output)
    assert (report["found"], report["usable"], len(report["skipped"])) == (3, 2, 1)
    result = nextq_command("import", bank)
    assert (result.exit_code, "Start `nextq serve`" in result.output) == (1, True)


def test_a_broken_file_makes_no_course(nextq_command, tmp_path):
    (bank := tmp_path / "broken.xlsx").write_bytes(b"PK\x03\x04 not really")
    result = nextq_command("import", bank)
    assert (result.exit_code, result.output.startswith("Error: ")) == (2, True)
    assert "broken" not in nextq_command("course", "list").output


def test_the_local_key_is_sent_to_no_other_host(nextq_command, monkeypatch):
    monkeypatch.setenv("NEXTQ_URL", "elsewhere.invalid:7470")
    assert "Set NEXTQ_KEY" in nextq_command("course", "list").output


def test_a_second_file_with_the_same_ids_overwrites_nothing(nextq_command, new_course, tmp_path):
    course = new_course([("1", "What is lava?", "Molten rock.")])
    (bank := tmp_path / "week2.csv").write_text("id,question,answer\n1,What is sleet?,Frozen rain.\n")
    assert (
        "already belongs to another question, 'What is lava?'"
        in nextq_command("import", bank, "-c", course).output
    )
    bank.write_text("id,question,answer\n1,What is lava?,Magma that has erupted.\n")
    assert "1 updated" in nextq_command("import", bank, "-c", course).output

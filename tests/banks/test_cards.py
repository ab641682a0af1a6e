import json
import sqlite3

import pytest
import zstandard

from shared.errors import Invalid
from tests.banks.files import pairs, read, skips, zipped


@pytest.mark.parametrize(
    "text",
    [
        "cat\t고양이\n#include\ta directive\n",
        "cat,고양이;#include,a directive;",
        "cat\t고양이;#include\ta directive",
        "cat - 고양이\n#include - a directive",
        "cat>>>고양이\n\n#include>>>a directive\n",
        "Term\tDefinition\ncat\t고양이\n#include\ta directive",
    ],
)
def test_pasted_cards(text):
    assert pairs(read("", text)) == [("cat", "고양이"), ("#include", "a directive")]


def test_quotes_and_line_breaks_in_cards():
    assert pairs(read("", '"Go" is\ta verb\n"x\ty')) == [('"Go" is', "a verb"), ('"x', "y")]
    assert pairs(read("", 'a\t"one\ntwo"\nb\tc')) == [("a", "one\ntwo"), ("b", "c")]
    assert pairs(read("", "a\tone\ntwo\n\nb\tc")) == [("a", "one\ntwo"), ("b", "c")]


def test_an_unclear_separator_is_asked_for():
    text = "a,b;c\nd,e;f"
    with pytest.raises(Invalid, match="could be “,” or “;”"):
        read("cards.txt", text)
    assert pairs(read("cards.txt", text, separator=";")) == [("a,b", "c"), ("d,e", "f")]


def test_three_unnamed_columns_are_not_guessed():
    with pytest.raises(Invalid, match="by number"):
        read("cards.tsv", "1\tcat\t고양이\n2\tdog\t개")


def test_anki_text():
    rows = [
        "#separator:Semicolon\n#html:true\n#guid column:1\n#deck column:2\n#tags column:5",
        'g1;Bio::Cells;"<b class=""x"">Cell</b>[sound:a.mp3]";Unit<br>of life<img src=a>;easy',
        "g2;Bio;{{c1::Ice::solid}} melts to {{c2::water}};;",
        "g3;Bio;<img src=a>;A leaf;",
    ]
    bank = read("deck.txt", "\n".join(rows))
    assert pairs(bank) == [
        ("Cell", "Unit\nof life"),
        ("_____ (solid) melts to water", "Ice"),
        ("Ice melts to _____", "water"),
    ]
    assert bank.questions[0].topic == "Bio / Cells"
    assert skips(bank) == ["row 8: The question needs a picture or a sound, which cannot be shown."]
    reworded = read("other.txt", "\n".join(rows).replace("Cell<", "A cell<"))
    assert reworded.questions[0].id == bank.questions[0].id


FRONT = "Capital of {{Country}}?{{#Hint}} ({{Hint}}){{/Hint}}{{type:City}}<script>go()</script>"
BACK = "{{FrontSide}}<hr>{{City}}"
FIELDS = ["City", "Hint", "Country"]


def collection(*notes, new, script=""):
    database = sqlite3.connect(":memory:")
    database.executescript("""
        create table col (models, decks); create table notes (id, guid, mid, flds);
        create table cards (nid, did, odid, ord); create table decks (id, name);
        create table fields (ntid, ord, name); create table templates (ntid, ord, config);""")
    if new:
        config = b"\n%c%s\x12%c%s" % (len(FRONT), FRONT.encode(), len(BACK), BACK.encode())
        database.execute("insert into col values ('', '')")
        database.execute("insert into decks values (5, ?)", ["World\x1fAsia"])
        database.execute("insert into templates values (1, 0, ?)", [config])
        database.executemany("insert into fields values (1, ?, ?)", enumerate(FIELDS))
    else:
        kind = {"flds": [{"name": name} for name in FIELDS], "tmpls": [{"qfmt": FRONT, "afmt": BACK}]}
        database.execute(
            "insert into col values (?, ?)", [json.dumps({1: kind}), '{"5": {"name": "World::Asia"}}']
        )
    for n, note in enumerate(notes):
        database.execute("insert into notes values (?, ?, 1, ?)", [n, f"g{n}", "\x1f".join(note)])
        database.execute("insert into cards values (?, 5, 0, 0)", [n])
    database.executescript(script)
    return database.serialize()


@pytest.mark.parametrize("new", [False, True])
def test_anki_package_follows_its_template_and_not_the_decoy(new):
    real = collection(("Seoul", "", "Korea"), ("Hanoi", "north", "Vietnam"), new=new)
    members = {"collection.anki2": collection(("Update", "", "Decoy"), new=False)}
    members |= {"collection.anki21b": zstandard.compress(real)} if new else {"collection.anki21": real}
    bank = read("deck.apkg", zipped(members))
    assert pairs(bank) == [("Capital of Korea?", "Seoul"), ("Capital of Vietnam? (north)", "Hanoi")]
    assert bank.questions[0].topic == "World / Asia"


def test_damaged_anki_packages():
    endless = """drop table notes; create view notes as with recursive n(id) as
        (select 1 union all select id + 1 from n) select id, '' guid, 1 mid, '' flds from n"""
    for content in (b"", b"not a database" * 9, collection(new=True, script=endless)):
        with pytest.raises(Invalid, match="damaged"):
            read("deck.apkg", zipped({"collection.anki2": content}))

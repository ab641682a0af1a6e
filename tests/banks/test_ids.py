from tests.banks.files import read, skips


def ids(name, rows, header="question,answer", **options):
    return [question.id for question in read(name, f"{header}\n{rows}", **options).questions]


def test_an_id_outlasts_a_correction_a_new_order_and_a_second_download():
    first = ids("week1.csv", "A?,wrong\nB?,b")
    assert ids(r"C:\Downloads\Week1 (2).csv", "New?,n\nB?,b\nA?,right", topic="Late")[:0:-1] == first


def test_files_do_not_share_ids_unless_they_share_a_topic():
    assert ids("algebra.csv", "Kernel?,null space") != ids("systems.csv", "Kernel?,core")
    assert ids("", "Kernel?,null space", topic="Algebra") != ids("", "Kernel?,core", topic="Systems")
    header = "topic,question,answer"
    assert ids("monday.csv", "OS,Kernel?,core", header) == ids("friday.csv", "os,Kernel?,the core", header)


def test_row_numbers_are_not_ids():
    header = "question_id,question,answer"
    assert ids("a.csv", "1,A?,a", header) != ids("b.csv", "1,B?,b", header)
    assert ids("a.csv", "bio-1,A?,a", header) == ["bio-1"]
    assert ids("a.csv", "1,A?,a", header, id_column="question_id") == ["1"]


def test_one_wording_with_two_answers_survives_but_a_copy_does_not():
    bank = read("words.csv", "question,answer\nbank,은행\nbank,둑\nbank,은행")
    assert len({question.id for question in bank.questions}) == 2
    assert skips(bank) == ["row 4: It repeats row 2."]


def test_a_repeated_id_is_reported():
    bank = read("bank.csv", "id,question,answer\nx,A?,a\nx,B?,b")
    assert [question.text for question in bank.questions] == ["A?"]
    assert skips(bank) == ["row 3: The id “x” is already used by row 2."]

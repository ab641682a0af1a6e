"""The check in `make lint` tells a change that breaks released clients from one that does not."""

import shutil

import pytest

from tests.deploy.programs import ROOT, run


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("course", "string title = 1;", "string name = 1;", 'changed name from "title" to "name"'),
        ("course", "bool exam = 7;", "bool exam = 700;", 'field "7" with name "exam"'),
        (
            "course",
            "rpc GetCourse(",
            "rpc FindCourse(",
            'RPC "GetCourse" on service "CourseService" was deleted',
        ),
        ("course", "bool exam = 7;", "bool exam = 7; bool added = 700;", ""),
        ("retriever", "rpc IndexBank(", "rpc Index(", ""),
    ],
)
def test_an_edit_to_the_protos(tmp_path, file, old, new, complaint):
    shutil.copytree(ROOT / "protos", tmp_path / "protos")
    shutil.copy(ROOT / "buf.yaml", tmp_path)
    proto = tmp_path / f"protos/nextq/v1/{file}.proto"
    assert old in proto.read_text()
    proto.write_text(proto.read_text().replace(old, new))

    result = run("buf", "breaking", "--against", "protos/released.binpb", cwd=tmp_path)

    assert bool(result.returncode) == bool(complaint), result.stdout + result.stderr
    assert complaint in result.stdout

import resource
from pathlib import Path

import pytest

from subutai_lab import InputError, LabError
from subutai_lab.files import MAX_JSON_BYTES, check_format, read_json, write_whole
from subutai_lab.user_json import expect


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_json_is_read_as_people_save_it(tmp_path, encoding):
    path = tmp_path / "ação.json"
    for newline in ("\n", "\r\n", "\r"):
        path.write_text('{ // why\n\t"name" : "ação" \n}\n', encoding=encoding, newline=newline)
        assert read_json(path) == {"name": "ação"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "found the end of the file"),
        ('{\n\xa0"a": 1}', r":2:1: .* found '\\xa0'"),
        ('{"a": {"b": 1, "b": 1}}', "'b' appears twice"),
    ],
)
def test_bad_json_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "bad").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        read_json(tmp_path / "bad")


def test_ctrl_c_during_a_write_keeps_the_older_file(tmp_path, monkeypatch):
    def write_half(path, data):
        with path.open("wb") as stream:
            stream.write(data[:2])
        raise KeyboardInterrupt

    (tmp_path / "out").write_text("older")
    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(KeyboardInterrupt):
        write_whole(tmp_path / "out", "newer")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_JSON_BYTES + 1)
    with pytest.raises(InputError, match="larger than 1024 MiB"):
        read_json(tmp_path / "huge")


def test_writing_to_a_redirected_stream_keeps_what_it_held(tmp_path):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("a") as stream:
        write_whole(Path(f"/dev/fd/{stream.fileno()}"), "later\n")
    assert log.read_text() == "earlier\nlater\n"


def test_a_write_that_fails_half_way_keeps_the_older_file(tmp_path):
    older = tmp_path / "out"
    older.write_text("older")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
    try:
        with pytest.raises(LabError, match="out: File too large"):
            write_whole(older, bytes(2 << 20))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]


def test_a_whole_number_may_be_written_with_a_point():
    assert repr(expect(2.0, int, "threads")) == "2"
    with pytest.raises(InputError, match=r"threads: found 2\.5, expected a whole number"):
        expect(2.5, int, "threads")


def test_only_another_version_is_put_down_to_a_later_release():
    with pytest.raises(InputError, match=r"a later release may have written it$"):
        check_format({"format": "subutai-suite 2"}, "subutai-suite 1", "s.json")
    with pytest.raises(InputError, match=r'expected "subutai-suite 1"$'):
        check_format({"format": "subutai-suite 1\tmore"}, "subutai-suite 1", "s.json")

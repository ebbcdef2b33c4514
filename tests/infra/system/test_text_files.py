import pytest

from infra.system.text_files import decode_text


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["unmarked", "marked"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_unicode_is_read_with_any_line_ending(encoding, mark):
    assert decode_text(f"{mark}# Ærø\r\n山\r🂡\n".encode(encoding)) == "# Ærø\n山\n🂡\n"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("one\nÆrø".encode("cp1252"), "not UTF-8 text at line 2"),
        (b"one\ntwo\n\xc3", "not UTF-8 text at line 3"),
        ("one\ntwo".encode("utf-16")[:-1], "not UTF-8 text at line 2"),
        (b"\xed\xa0\x80", "not UTF-8 text at line 1"),
        (b"one\0", "NUL byte"),
        (bytes(64), "NUL byte"),
    ],
)
def test_other_bytes_are_refused_and_not_guessed_at(data, cause):
    with pytest.raises(ValueError, match=cause):
        decode_text(data)

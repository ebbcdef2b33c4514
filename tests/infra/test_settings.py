import pytest

from infra.errors import SetupError
from infra.settings import Settings, read_settings


def read(folder, content):
    (folder / "pitledger.toml").write_bytes(content)
    return read_settings(folder)


def test_the_file_is_optional(tmp_path):
    assert read_settings(tmp_path) == Settings(
        session_idle_seconds=1800, round_timeout_seconds=86_400, guests=False
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_it_is_read_as_editors_save_it(tmp_path, encoding):
    assert read(tmp_path, "# für alle\r\n\r\nguests = true\r\n".encode(encoding)).guests


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"gests = true", "gests: no such setting; did you mean guests?"),
        (b"guests = 1", "guests: expected bool"),
        (b"session_idle_seconds = 0", "session_idle_seconds: expected int >= 1"),
        (b"round_timeout_seconds = 1.5", "round_timeout_seconds: expected int"),
        (b"\nguests = yes", "line 2.*guests = yes"),
        (b"guests = true\nguests = false", "guests = false"),
        (b"# f\xfcr", "not UTF-8 text at line 1"),
        (b"guests = " + b"[" * 5000, "nested"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_mistake_is_reported_with_its_key(tmp_path, content, message):
    with pytest.raises(SetupError, match=f"pitledger.toml: .*{message}"):
        read(tmp_path, content)

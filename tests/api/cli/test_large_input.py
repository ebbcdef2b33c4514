"""Input that once took all the memory, or minutes, is refused within limits on both."""

import io
import json
import os
import resource
import zipfile

import pytest

from infra.system.text_files import read_lines
from infra.system.toml_files import parse_toml
from tests.support.processes import pitledger

ROUND = {"game": "blackjack-open", "bets": [{"spot": "1", "amount": 100}], "cards": "Ts 7d 9h Kc"}


def confined(*arguments, **options):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (400 * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    return pitledger(*arguments, preexec_fn=limit, **options)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("\n" + "a." * 20_000 + "a = 1", "the key at line 2 has more than 16 parts"),
        ("[" + "\"#\" . '=' ." * 10_000 + "a]", "more than 16 parts"),
        ("".join(f"[{n}.a.a.a.a.a.a.a.a.a]\n" for n in range(38_000)), "more than 50,000 tables"),
        ("a" * 10**6 + " = 1", "no such setting"),
        ('a = "' + '\\"' * 400_000, "Unterminated string"),
    ],
    ids=["dots", "quoted parts", "tables", "long key", "open string"],
)
def test_settings(tmp_path, settings, cause):
    (tmp_path / "pitledger.toml").write_text(settings)
    done = confined("odds", "baccarat", "--data", tmp_path)
    assert done.returncode == 2 and cause in done.stderr and len(done.stderr) < 1000


def test_settings_that_are_a_pipe_with_no_writer_do_not_hang(tmp_path):
    os.mkfifo(tmp_path / "pitledger.toml")
    done = pitledger("deal", "--script", "-", "--data", tmp_path, input=json.dumps(ROUND))
    assert done.returncode == 0


def test_dots_in_text_and_comments_are_no_parts_of_a_key():
    dots = "." * 99
    text = f'a = "\\"{dots}" # {dots}\nb = \'{dots}\'\n'
    text += f'c = """\n"{dots}""""\nd = \'\'\'\n{dots}\'\'\'\n'
    text += f"e = [{'1.5, ' * 99}]"
    wanted = {"a": f'"{dots}', "b": dots, "c": f'"{dots}"', "d": dots, "e": [1.5] * 99}
    assert parse_toml(text) == wanted


def test_a_script_goes_on_after_a_line_that_is_too_large(tmp_path):
    cases = [
        {"note": "🂡", "cards": "As " * 20_000_000},
        {"actions": "stand" + " " * 40_000 + "x"},
        {"actions": ["stand"] * 40_000},
        {"cards": "A" + "\u0301\u0316" * 200_000},
        {"actions": "stand"},
    ]
    lines = (json.dumps(ROUND | case, ensure_ascii=False) for case in cases)
    (script := tmp_path / "script").write_text("\n".join(lines))
    done = confined("deal", "--script", script, cwd=tmp_path)
    script.unlink()
    assert [json.loads(line).get("error") for line in done.stdout.splitlines()] == [
        "line: must be at most 1,048,576 characters",
        *["actions: must be at most 10,000 characters"] * 2,
        "cards: must be at most 10,000 characters",
        None,
    ]


def test_lines_are_cut_at_the_limit_and_a_bad_byte_is_placed():
    lines = read_lines(io.BytesIO(b"abc\r\nabcd\rabcdefghij\n\nabc"), 100, 3)
    assert list(lines) == ["abc\n", None, None, "\n", "abc"]
    with pytest.raises(ValueError, match="at line 500001"):
        read_lines(io.BytesIO("ø\n".encode() * 500_000 + b"\xff\n"), 2**22, 3)


def test_a_backup_packed_by_a_method_that_unpacks_without_bound(tmp_path):
    with zipfile.ZipFile(tmp_path / "backup.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("backup.note", bytes(2**21))
    done = pitledger("restore", "backup.zip", "--rehearse", cwd=tmp_path)
    assert done.returncode == 2 and "zip it with deflate" in done.stderr

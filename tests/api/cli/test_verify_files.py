"""Whatever file `pitledger verify` is handed, it verifies, fails, or is refused in one line."""

import codecs
import gzip
import json
import os
import subprocess
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.refusals import BadInput
from infra.keys.master_keys import MasterKeys
from infra.keys.signing_keys import SigningKeys
from infra.system import pipes
from infra.system.errors import SetupError
from projections.tree.signer_state import SignerStateFile
from projections.verifier.files import read_checkpoint_file, read_verifier_key
from tests.support.processes import PITLEDGER, environment
from tests.support.signed_samples import TRIALS, Trials, take_samples

DEEP = b"[" * 100_000


@pytest.fixture(scope="module")
def samples(shared_site):
    return take_samples(shared_site)


@pytest.fixture(scope="module")
def trials(samples, tmp_path_factory):
    return Trials(samples, tmp_path_factory.mktemp("trials"))


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (tmp_path / "file").write_bytes(data)
        return tmp_path / "file"

    return save


@pytest.fixture
def read(samples):
    return {
        "receipt": samples.verify,
        "export": samples.verify,
        "checkpoint": read_checkpoint_file,
        "key": lambda path: read_verifier_key(str(path)),
    }


def refusal_of(read, path):
    with pytest.raises(BadInput) as refused:
        read(path)
    line = refused.value.detail
    assert line.isprintable() and len(line) < 600
    assert line.rpartition("; ")[2].split()[0] in ("get", "give", "unpack", "save", "use"), line
    return line


def crlf(data):
    return data.replace(b"\n", b"\r\n")


def laid_out(data, **options):
    return json.dumps(json.loads(data), **{"ensure_ascii": False, "indent": 2} | options).encode()


KINDS = ("receipt", "export", "checkpoint", "key")
SPOILED = {
    "empty": lambda data: b"",
    "blank": lambda data: b" \n\n",
    "cut early": lambda data: data[:9],
    "cut in the first line": lambda data: data[:60],
    "cut late": lambda data: data[:-9],
    "gzip": gzip.compress,
    "binary": lambda data: bytes(range(256)),
    "a web page": lambda data: b"<html>\x1b[2J\n</html>",
    "a problem": lambda data: b'{"status":404,"code":"not-found"}',
    "nested arrays": lambda data: DEEP,
    "nested inside": lambda data: data[:1] + b'"a":' + DEEP + b"]" * len(DEEP) + b"," + data[1:],
}
SAVED = {
    "as it came": lambda data: data,
    "BOM": lambda data: codecs.BOM_UTF8 + data,
    "CRLF": crlf,
    "no last newline": bytes.strip,
    "blank lines after": lambda data: data + b"\n \t\n",
}
WIDE = {
    "UTF-16": lambda data: crlf(data).decode().encode("utf-16"),
    "UTF-16, big-endian": lambda data: f"\ufeff{data.decode()}".encode("utf-16-be"),
}


@pytest.mark.parametrize("how", SPOILED)
def test_a_spoiled_file_is_refused_in_a_line_that_says_what_to_do(samples, read, saved, how):
    for kind in KINDS:
        assert "file: " in refusal_of(read[kind], saved(SPOILED[how](getattr(samples, kind))))


def test_a_file_of_another_kind_is_refused(samples, read, saved):
    for kind in KINDS:
        for other in (other for other in KINDS if read[other] != read[kind]):
            assert " is " in refusal_of(read[kind], saved(getattr(samples, other)))


def test_a_folder_a_missing_file_and_an_idle_pipe_are_refused(read, tmp_path, monkeypatch):
    monkeypatch.setattr(pipes, "_WAIT_FOR_A_WRITER_MS", 1)
    os.mkfifo(tmp_path / "pipe")
    for reader in read.values():
        assert "is a folder" in refusal_of(reader, tmp_path)
        assert "file" in refusal_of(reader, tmp_path / "no\nsuch")
        assert "is empty" in refusal_of(reader, tmp_path / "pipe")


@pytest.mark.parametrize("text", ["", "a+b+c", "x" * 5000, "\udcff", "two\nlines", "\0"])
def test_text_that_is_no_key_is_refused(text):
    assert "neither a key nor a file" in refusal_of(read_verifier_key, text)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (gzip.compress, "is packed with gzip; unpack it first"),
        (WIDE["UTF-16"], "UTF-16; save it as UTF-8"),
        (lambda data: data.decode().encode("utf-16-be"), "UTF-16; save it as UTF-8"),
        (lambda data: data.decode().encode("utf-32"), "UTF-32; save it as UTF-8"),
        (lambda data: laid_out(data.splitlines()[0]), "do not reformat it"),
        (lambda data: data.replace(b'"version":1', b'"version":2', 1), "use a newer Pitledger"),
        (lambda data: data.replace(b'{"section":0', b'{"section":1,"section":0'), "twice"),
        (lambda data: data.replace(b'"keys":', b'"checkpoint":"","keys":', 1), "twice"),
        (lambda data: data.replace(b'"marks"', b'"gaps":[[1,1],[1,2]],"marks"'), "its gaps"),
    ],
)
def test_an_export_that_was_changed_in_form_is_told_why(samples, saved, change, said):
    assert said in refusal_of(samples.verify, saved(change(samples.export)))


def test_an_export_cut_at_the_end_of_a_line_fails(samples, saved):
    lines = samples.export.splitlines(keepends=True)
    for kept in (1, 2, 3, len(lines) // 2, len(lines) - 1):
        assert samples.verify(saved(b"".join(lines[:kept]))).failure_count


@pytest.mark.parametrize("first", [b'"round":"0"', b'"leaf":"[]"', b'"\\u006ceaf":"[]"'])
def test_a_receipt_that_two_parsers_could_read_differently_is_refused(samples, saved, first):
    real = b'"round":' if b"round" in first else b'"leaf":'
    doubled = samples.receipt.replace(real, first + b"," + real, 1)
    assert json.loads(doubled) == json.loads(samples.receipt)
    assert "twice" in refusal_of(samples.verify, saved(doubled))


@pytest.mark.parametrize("how", SAVED | WIDE)
def test_files_are_read_however_they_were_saved(samples, read, saved, how):
    save = (SAVED | WIDE)[how]
    assert read["key"](saved(save(samples.key))) == samples.verifier_key
    assert read["checkpoint"](saved(save(samples.checkpoint))) == samples.checkpoint.decode()
    layouts = ({}, {"sort_keys": True}, {"ensure_ascii": True, "indent": None})
    files = [samples.receipt, *(laid_out(samples.receipt, **layout) for layout in layouts)]
    for data in files + [samples.export] * (how in SAVED):
        verdict = samples.verify(saved(save(data)))
        assert (verdict.failures, verdict.trust.confirmed) == ([], True)


def test_a_checkpoint_may_be_pasted_from_a_terminal(samples, saved):
    padded = samples.checkpoint.replace(b"\n", b"  \n  ")
    assert read_checkpoint_file(saved(padded)) == samples.checkpoint.decode()


def test_an_export_is_read_from_a_named_pipe(samples, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[samples.export], daemon=True).start()
    verdict = samples.verify(pipe)
    assert (verdict.failures, verdict.examination.rounds) == ([], 2)


PIECES = st.binary(max_size=3) | st.sampled_from([bytes([b]) for b in b'019aA+/=-"\\[]{},: \r\n'])


@pytest.mark.parametrize("name", TRIALS)
@settings(max_examples=60)
@given(random=st.randoms(use_true_random=True), pieces=st.lists(PIECES, min_size=1, max_size=2))
def test_changed_bytes_are_caught_unless_they_mean_the_same(trials, name, random, pieces):
    data = bytearray(random.choice(trials.seeds(name)))
    for piece in pieces:
        at = random.randrange(len(data))
        data[at : at + random.choice((0, 1, len(piece)))] = piece
    getattr(trials, name)(bytes(data))


@pytest.mark.parametrize("name", ["master.key", "signing.key", "signer.json"])
def test_a_servers_spoiled_file_is_named_and_never_quoted(shared_site, samples, tmp_path, name):
    reader = {
        "master.key": lambda: MasterKeys(tmp_path),
        "signing.key": SigningKeys(tmp_path).file.read,
        "signer.json": SignerStateFile(tmp_path).read,
    }[name]
    good = (shared_site.config.data / name).read_bytes()
    for data in (samples.receipt, *(spoil(good) for spoil in SPOILED.values())):
        (tmp_path / name).write_bytes(data)
        with pytest.raises(SetupError, match=f"{name} is damaged: ") as refused:
            reader()
        assert str(refused.value).isprintable() and good[:9].decode() not in str(refused.value)
    for save in (SAVED | WIDE).values():
        (tmp_path / name).write_bytes(save(good))
        assert reader()


def verify(folder, data, *arguments):
    """From a pipe, in an empty folder, with a database that cannot be opened."""
    command = [PITLEDGER, "verify", "/dev/stdin", *arguments]
    env = environment() | {"PITLEDGER_DATABASE_URL": "unusable"}
    done = subprocess.run(command, input=data, cwd=folder, env=env, capture_output=True, timeout=60)
    assert list(folder.iterdir()) == []
    return done.returncode, json.loads(done.stdout), done.stderr.decode().splitlines()


def test_the_command_needs_no_data_folder_and_creates_nothing(samples, tmp_path):
    status, verdict, said = verify(tmp_path, samples.export, "--json", "--key", samples.key)
    assert (status, verdict["verified"], verdict["signer_confirmed"], said) == (0, True, True, [])


def test_the_command_checks_a_file_without_loading_a_store(samples):
    command, env = [PITLEDGER, "verify", "/dev/stdin"], {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run(
        command, input=samples.export, env=environment() | env, capture_output=True, check=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "projections.verifier.examination" in loaded
    assert not loaded & {"eventsourcing", "psycopg", "sqlalchemy"}


def test_the_command_exits_1_for_a_failure_and_2_for_a_refusal(samples, tmp_path):
    status, verdict, said = verify(tmp_path, samples.export.rsplit(b"\n", 2)[0], "--json")
    assert (status, verdict["verified"], said) == (1, False, [])
    status, problem, said = verify(tmp_path, samples.export[:-9], "--json")
    assert (status, problem["code"]) == (2, "unreadable-file")
    assert said == [f"pitledger: {problem['error']}"]

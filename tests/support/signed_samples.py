"""What a small casino hands to a stranger, and what must hold of any bytes given in its place."""

from contextlib import suppress
from typing import NamedTuple

import msgspec

from domain.events import BrokenStream
from domain.proof.leaves import leaf_of, open_leaf, read_leaf
from domain.refusals import BadInput
from infra.keys.checkpoints import Checkpoint
from infra.keys.signed_notes import Malformed, Note, VerifierKey
from infra.system.text_files import decode_text
from projections.tree.reading import signed_sections
from projections.verifier.exports import export_lines, open_export
from projections.verifier.receipts import Receipt
from projections.verifier.verdict import VerifyOptions, verify_file
from tests.support.client import ok

SPOTS = ("player", "banker", "tie", "player-pair", "banker-pair")


class Samples(NamedTuple):
    key: bytes
    checkpoint: bytes
    receipt: bytes
    export: bytes

    @property
    def verifier_key(self):
        return VerifierKey.read(self.key.decode().strip())

    def verify(self, path):
        return verify_file(path, VerifyOptions([self.verifier_key]), lambda *_: None)


def baccarat_receipt(player, spots=SPOTS, client_seed="lucky"):
    bets = [{"spot": spot, "amount": 1000} for spot in spots]
    echo = {"client_seed": client_seed, "commitment": player.account()["commitment"]}
    round_ = ok(player.bet(game="baccarat", bets=bets, **echo))
    return player.get(f"/v1/rounds/{round_['id']}/receipt").content


def take_samples(site):
    player = site.admin.new_player()
    player.finish(site.deal(player))
    receipt = baccarat_receipt(player, ["banker"])
    signer = site.services.signer
    signed = signer.sign()
    export = b"".join(export_lines(signed.note, signed.keys, signed_sections(signer.tree, signed)))
    return Samples(site.admin.get("/v1/log/key").content, signed.note.encode(), receipt, export)


class Trials:
    """Each takes any bytes. They are refused in the proper way, or they mean what was signed."""

    def __init__(self, samples, folder):
        self._samples = samples
        self._key = samples.verifier_key
        self._path = folder / "trial"
        self._meanings = {}
        for read, data in ((_receipt_in, samples.receipt), (_export_in, samples.export)):
            self._path.write_bytes(data)
            self._meanings[read] = read(self._path)

    def seeds(self, name):
        key, checkpoint, receipt, export = self._samples
        leaves = [line for line in export.splitlines() if line.startswith(b"[")]
        whole = {"note": checkpoint, "checkpoint": checkpoint, "receipt": receipt, "export": export}
        return leaves if name == "leaf" else [(whole | {"key": key.strip()})[name]]

    def note(self, data):
        with suppress(Malformed):
            note = Note.read(_text(data))
            signed = Note.read(self._samples.checkpoint.decode())
            assert note.text == signed.text or not note.is_signed_by(self._key)

    def checkpoint(self, data):
        with suppress(Malformed):
            assert _text(data).startswith(Checkpoint.read(_text(data)).text)

    def key(self, data):
        with suppress(Malformed):
            assert str(VerifierKey.read(_text(data))) == _text(data)

    def leaf(self, data):
        with suppress(BrokenStream):
            recorded = read_leaf(data)
            stream, version, topic, state = open_leaf(data)
            assert read_leaf(leaf_of(stream, version, topic, bytes(state))) == recorded

    def receipt(self, data):
        self._try_file(data, _receipt_in)

    def export(self, data):
        self._try_file(data, _export_in)

    def _try_file(self, data, read):
        self._path.write_bytes(data)
        try:
            verdict = self._samples.verify(self._path)
        except BadInput as refusal:
            assert refusal.detail.isprintable()
        else:
            assert verdict.failure_count or read(self._path) == self._meanings[read]


TRIALS = ("note", "checkpoint", "key", "leaf", "receipt", "export")


def _text(data):
    return data.decode(errors="surrogateescape")


def _receipt_in(path):
    receipt = msgspec.json.decode(decode_text(path.read_bytes()), type=Receipt)
    return msgspec.structs.replace(receipt, checkpoint=Note.read(receipt.checkpoint).text)


def _export_in(path):
    with open_export(path) as export:
        return export.checkpoint, export.header.keys, list(export.sections())

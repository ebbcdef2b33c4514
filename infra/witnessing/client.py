"""Calls one witness, and says what its answer means. No word of the answer is ever passed on."""

from typing import Literal, NamedTuple

from infra.keys.cosignatures import BadCosignature, Cosignature
from infra.keys.signed_notes import Malformed, Note
from infra.outbound.client import HttpClient, NoAnswer
from infra.witnessing.protocol import PATH, Submission, read_size
from infra.witnessing.roster import ListedWitness

# A `conflict` means that the witness has seen a log which this one does not extend.
Trouble = Literal["unreachable", "refused", "conflict"]

_REFUSALS = {
    403: "it does not trust the log's key: give it the one at /v1/log/key",
    404: "it does not know the log's origin: give it the one in the checkpoint, and check its url",
}


class NotCosigned(NamedTuple):
    trouble: Trouble
    cause: str
    wait_seconds: float = 0


class OtherSize(NamedTuple):
    """The witness's latest checkpoint is not of the old size that it was sent."""

    size: int


class Inconsistent:
    """The witness says that the checkpoint does not extend its own."""


Answer = Cosignature | OtherSize | Inconsistent | NotCosigned


class WitnessClient:
    def __init__(self, witness: ListedWitness) -> None:
        self._url = witness.url.rstrip("/") + PATH
        self._key = witness.key
        self._http = HttpClient(witness.timeout_seconds)

    async def submit(self, submission: Submission) -> Answer:
        headers = {"Content-Type": "text/plain; charset=utf-8"}
        try:
            status, body, wait = await self._http.send("POST", self._url, submission.body, headers)
        except NoAnswer as error:
            return NotCosigned("unreachable", str(error))
        if status == 200:
            return self._cosignature_in(body, submission.note)
        if status == 409:
            return _other_size(body, submission)
        if status == 422:
            return Inconsistent()
        if status in (408, 429) or status >= 500:
            return NotCosigned("unreachable", f"it answered {status}", wait)
        meaning = f", so {_REFUSALS[status]}" if status in _REFUSALS else ""
        return NotCosigned("refused", f"it answered {status}{meaning}", wait)

    async def close(self) -> None:
        await self._http.close()

    def _cosignature_in(self, body: bytes, note: str) -> Cosignature | NotCosigned:
        try:
            found = self._key.cosignature_of(Note.read(note + body.decode()))
        except (Malformed, UnicodeDecodeError, BadCosignature):
            return NotCosigned("refused", "its answer is not a valid cosignature")
        # An empty line in the answer would make the witness's lines cover another text.
        if found is None or b"\n\n" in b"\n" + body:
            return NotCosigned("refused", "it did not cosign with the key in the settings")
        return found


def _other_size(body: bytes, submission: Submission) -> Answer:
    try:
        size = read_size(body.decode(errors="replace").strip())
    except Malformed:
        return NotCosigned("refused", "it answered 409 without a size")
    # Version 1.0.0 of the protocol answers so to the same size with another root.
    return Inconsistent() if size == submission.old_size else OtherSize(size)

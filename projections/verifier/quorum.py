"""Holds a verified checkpoint to a trust policy: the right log, and a quorum of witnesses."""

import codecs
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from infra.keys.cosignatures import BadCosignature
from infra.keys.signed_notes import Malformed, Note
from infra.keys.trust_policy import LARGEST_POLICY_BYTES, TrustPolicy
from infra.system.text_files import decode_text
from projections.verifier.entries import safe_to_print
from projections.verifier.files import opened, refusal
from projections.verifier.findings import Failure
from projections.verifier.trust import check_signature
from projections.verifier.verdict import Verdict

_ADVICE = "give a policy as https://c2sp.org/tlog-policy describes"


class Sightings(NamedTuple):
    """When each of a policy's witnesses saw one checkpoint, and whose lines on it are wrong."""

    seen_at_ms: dict[str, int]
    invalid: list[str]
    # By when a quorum had seen it. It is None without a quorum, and where none is needed.
    quorum_at_ms: int | None


class Witnessed(NamedTuple):
    policy: TrustPolicy
    is_met: bool
    sightings: Sightings
    # Of the checkpoint given with `--since`.
    earlier: Sightings | None


def read_policy_file(path: Path) -> TrustPolicy:
    with opened(path, _ADVICE) as file:
        data = file.read(LARGEST_POLICY_BYTES + 1)
    if len(data) > LARGEST_POLICY_BYTES:
        raise refusal(path, f"is larger than {LARGEST_POLICY_BYTES:,} bytes", _ADVICE)
    try:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            data = decode_text(data).encode()
        return TrustPolicy(data.removeprefix(codecs.BOM_UTF8))
    except (Malformed, ValueError) as error:
        raise refusal(path, f"is not a policy: {error}", _ADVICE) from None


def apply_policy(
    verdict: Verdict, policy: TrustPolicy, since: str | None = None
) -> tuple[Verdict, Witnessed]:
    """Adds the policy's failures to the verdict. Its log keys count as keys that the user gave."""
    sightings, trust, faults = _sightings(verdict.note, policy), verdict.trust, []
    if policy.logs:
        by_policy = check_signature(verdict.note, verdict.keys, policy.logs)
        if not by_policy.confirmed:
            faults.append("the checkpoint is not signed by a log that the policy names")
        elif not trust.failures and not trust.confirmed:
            trust = by_policy
    faults += [f"the cosignature of {safe_to_print(n)} is not valid" for n in sightings.invalid]
    if not policy.is_met_by(sightings.seen_at_ms):
        faults.append(
            f"the policy's quorum, {safe_to_print(policy.quorum)}, is not met:"
            f" {len(sightings.seen_at_ms)} of its {len(policy.witnesses)} witnesses cosigned"
        )
    judged = replace(
        verdict,
        trust=trust,
        failures=[*verdict.failures, *map(Failure, faults)],
        failure_count=verdict.failure_count + len(faults),
    )
    earlier = _sightings(since, policy) if since else None
    return judged, Witnessed(policy, not faults, sightings, earlier)


def _sightings(text: str, policy: TrustPolicy) -> Sightings:
    note, seen, invalid = Note.read(text), {}, []
    for name, key in policy.witnesses.items():
        try:
            if found := key.cosignature_of(note):
                seen[name] = found.at_ms
        except BadCosignature:
            invalid.append(name)
    met_at = (
        moment
        for moment in sorted(seen.values())
        if policy.is_met_by([name for name, at in seen.items() if at <= moment])
    )
    return Sightings(seen, invalid, next(met_at, None) if policy.needs_witnesses else None)

"""A store as a later release would leave it: with rows that this one could not have written."""

from contextlib import closing

import msgspec
from eventsourcing.persistence import StoredEvent

from domain.command import CommandRecorded, Touched
from domain.events import Recorded
from domain.proof.leaves import open_leaf
from domain.proof.merkle import leaf_hash, root_of
from infra.keys.checkpoints import Checkpoint
from infra.keys.signing_keys import SigningKeys
from infra.stores.casino import Casino
from infra.stores.codec import EventMapper
from projections.backups.create import log_id_of
from projections.verifier.exports import export_lines, open_export
from projections.verifier.sections import SECTION_SIZE, Section, marks_of
from tests.support.client import fresh
from tests.support.site import Clock


def append_command(config, stream, topic, fields):
    """`fields` begin with the schema."""
    with closing(Casino.open(config, create=False)) as casino:
        version, at_ms = casino.load(stream).version + 1, Clock()()
        touched = (Touched(stream, version, 1),)
        record = CommandRecorded("later", "house", None, None, None, "0", None, touched)
        events = [
            EventMapper().to_stored_event(Recorded(fresh(), 1, at_ms, record)),
            StoredEvent(stream, version, topic, msgspec.json.encode([at_ms, fields])),
        ]
        casino.recorder.insert_events(events, expected={}, epoch=casino.store.epoch)


def leaves_in(export):
    with open_export(export) as opened:
        return [leaf for section in opened.sections() for leaf in section.leaves]


def index_of(leaves, topic, nth=0):
    return [n for n, leaf in enumerate(leaves) if open_leaf(leaf)[2] == topic][nth]


def signed_again(config, export, leaves, path):
    """An export of other leaves, signed with the casino's own key."""
    with open_export(export) as opened:
        checkpoint, keys = opened.checkpoint, opened.header.keys
    hashes = [leaf_hash(leaf) for leaf in leaves]
    key = SigningKeys(config.data).of_log(log_id_of(checkpoint))[-1]
    note = key.sign(Checkpoint(checkpoint.origin, len(leaves), root_of(hashes)).text)
    sections = []
    for start in range(0, len(leaves), SECTION_SIZE):
        part = slice(start, start + SECTION_SIZE)
        positions = range(1, len(leaves) + 1)[part]
        sections.append(
            Section(root_of(hashes[part]), marks_of(hashes[part]), leaves[part], positions)
        )
    path.write_bytes(b"".join(export_lines(note, keys, sections)))
    return path

"""The statements of the PostgreSQL store."""

from infra.stores.codec import SNAPSHOTS_TABLE
from infra.stores.store import EVENTS_TABLE, LOCK_TIMEOUT_SECONDS


def lock_key(name: str) -> str:
    """SQL for an advisory lock's key. Casinos in different schemas do not share it."""
    return _hashed(f"'pitledger {name} ', pg_catalog.current_schema()")


def holder_of(key: str) -> str:
    """SQL for the process that holds an advisory lock in this database."""
    return f"""
        SELECT pid FROM pg_catalog.pg_locks JOIN pg_catalog.pg_database ON oid = database
        WHERE locktype = 'advisory' AND granted AND datname = pg_catalog.current_database()
            AND objsubid = 1 AND (classid::bigint << 32 | objid::bigint) = {key}::bigint"""


def _hashed(parts: str) -> str:
    return f"pg_catalog.hashtext(pg_catalog.concat({parts}))"


# Any weaker `synchronous_commit` acknowledges a commit before a standby has it on disk.
SESSION = f"""
    SET lock_timeout = '{LOCK_TIMEOUT_SECONDS}s';
    SET idle_in_transaction_session_timeout = '30s';
    SET default_transaction_isolation = 'read committed';
    SELECT pg_catalog.set_config('synchronous_commit', CASE
        WHEN pg_catalog.current_setting('synchronous_commit') = 'remote_apply' THEN 'remote_apply'
        ELSE 'on' END, false)"""

# A session with this application name is never terminated for holding the append lock too long.
RESTORING = "pitledger restore"

APPEND_KEY = _hashed(f"'pitledger append ', '{EVENTS_TABLE}'::regclass::oid")
# The advisory lock makes the order of commits the order of the log, so no reader can skip an
# event, and unlike an exclusive table lock it lets vacuum run. The weak table lock comes first to
# keep out a format-1 server, which locks the table instead.
BEGIN_APPEND = f"""
    BEGIN; SET LOCAL lock_timeout = '1s'; SET LOCAL idle_in_transaction_session_timeout = '10s';
    LOCK TABLE {EVENTS_TABLE} IN ROW EXCLUSIVE MODE;
    SELECT pg_catalog.pg_advisory_xact_lock({APPEND_KEY})"""

# Any role sees a row for each standby, though not which of them are synchronous.
LACKS_STANDBY = """
    SELECT 1 WHERE pg_catalog.current_setting('synchronous_standby_names') != ''
        AND NOT EXISTS (SELECT FROM pg_catalog.pg_stat_replication)"""

SCHEMA = f"""
    CREATE TABLE {EVENTS_TABLE} (
        notification_id bigserial UNIQUE WITH (fillfactor = 100),
        originator_id uuid NOT NULL,
        originator_version integer NOT NULL,
        topic text NOT NULL,
        state bytea NOT NULL,
        PRIMARY KEY (originator_id, originator_version));
    CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN RAISE EXCEPTION 'events are immutable'; END $$;
    CREATE TRIGGER events_are_immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON {EVENTS_TABLE}
        FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
    ALTER TABLE {EVENTS_TABLE} ENABLE ALWAYS TRIGGER events_are_immutable"""

IS_OURS = f"""
    SELECT pg_catalog.count(*) FROM pg_catalog.pg_attribute
    WHERE attrelid = '{EVENTS_TABLE}'::regclass::oid AND attname = 'originator_version'"""

STALE = f"""
    SELECT key, coalesce(head, 0) AS head FROM json_each_text(%s::json) LEFT JOIN LATERAL (
        SELECT originator_version AS head FROM {EVENTS_TABLE} WHERE originator_id = key::uuid
        ORDER BY originator_version DESC LIMIT 1) AS last ON true
    WHERE coalesce(head, 0) != value::bigint"""

# One message takes the lock, checks the versions and inserts, so that the lock waits for its
# client only once, for the commit. It takes the versions, and then the events' four columns, each
# joined by spaces. The insert is a statement of its own, and so sees all that preceded the lock.
APPEND = f"""{BEGIN_APPEND};
    WITH stale AS MATERIALIZED ({STALE}), appended AS (
        INSERT INTO {EVENTS_TABLE} (originator_id, originator_version, topic, state)
        SELECT stream::uuid, version::integer, topic, decode(state, 'hex')
        FROM unnest({", ".join(["string_to_array(%s, ' ')"] * 4)})
            WITH ORDINALITY AS batch (stream, version, topic, state, place)
        WHERE NOT EXISTS (SELECT FROM stale) ORDER BY place)
    SELECT * FROM stale"""

ROWS = f"""
    SELECT notification_id, encode(uuid_send(originator_id), 'hex'), originator_version,
        topic, state
    FROM {EVENTS_TABLE} WHERE notification_id > %s ORDER BY notification_id LIMIT %s"""
POSITIONS = f"""
    SELECT notification_id FROM {EVENTS_TABLE}
    WHERE originator_id = %s::uuid AND originator_version BETWEEN %s AND %s
    ORDER BY originator_version"""
STREAM_ROWS = f"""
    SELECT originator_version, topic, state FROM {EVENTS_TABLE}
    WHERE originator_id = %s::uuid AND originator_version BETWEEN %s AND %s
    ORDER BY originator_version"""
# `OFFSET 0` keeps the planner to one probe of the index for each stream.
LATER_ROWS = f"""
    SELECT key, originator_version, topic, state FROM json_each_text(%s::json), LATERAL (
        SELECT * FROM {EVENTS_TABLE}
        WHERE originator_id = key::uuid AND originator_version > value::integer OFFSET 0) AS later
    ORDER BY originator_version"""
SNAPSHOTS = f"""
    SELECT encode(uuid_send(originator_id), 'hex'), originator_version, topic, state
    FROM {SNAPSHOTS_TABLE} {{}} ORDER BY originator_id, originator_version LIMIT %s"""
DISCARD = f"DELETE FROM {SNAPSHOTS_TABLE} WHERE originator_id = %s AND originator_version = %s"

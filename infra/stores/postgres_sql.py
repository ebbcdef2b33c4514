"""The statements of the PostgreSQL store."""

from infra.codec import SNAPSHOTS_TABLE
from infra.stores.store import EVENTS_TABLE, LOCK_TIMEOUT_SECONDS

SESSION = f"""
    SET lock_timeout = '{LOCK_TIMEOUT_SECONDS}s';
    SET idle_in_transaction_session_timeout = '30s';
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'"""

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
    SELECT count(*) FROM pg_attribute
    WHERE attrelid = '{EVENTS_TABLE}'::regclass AND attname = 'originator_version'"""

STALE = f"""
    SELECT key, coalesce(head, 0) AS head FROM json_each_text(%s::json) LEFT JOIN LATERAL (
        SELECT originator_version AS head FROM {EVENTS_TABLE} WHERE originator_id = key::uuid
        ORDER BY originator_version DESC LIMIT 1) AS last ON true
    WHERE coalesce(head, 0) != value::bigint"""

ROWS = f"""
    SELECT notification_id, encode(uuid_send(originator_id), 'hex'), originator_version,
        topic, state
    FROM {EVENTS_TABLE} WHERE notification_id > %s ORDER BY notification_id LIMIT %s"""
POSITIONS = f"""
    SELECT notification_id FROM {EVENTS_TABLE}
    WHERE originator_id = %s::uuid AND originator_version BETWEEN %s AND %s
    ORDER BY originator_version"""
SNAPSHOTS = f"""
    SELECT encode(uuid_send(originator_id), 'hex'), originator_version, topic, state
    FROM {SNAPSHOTS_TABLE} {{}} ORDER BY originator_id, originator_version LIMIT %s"""
DISCARD = f"DELETE FROM {SNAPSHOTS_TABLE} WHERE originator_id = %s AND originator_version = %s"

COPY = f"COPY {EVENTS_TABLE} (originator_id, originator_version, topic, state) FROM STDIN"

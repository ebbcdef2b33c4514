"""SQL that format 1 used and exported, and the store no longer needs."""

COPY = "COPY events (originator_id, originator_version, topic, state) FROM STDIN"

-- Run once with psql 15 or newer, as a superuser. Then run `pitledger init-database` as the owner,
-- which makes the log's tables and grants the rest.
\set ON_ERROR_STOP on
\getenv owner_password PITLEDGER_OWNER_PASSWORD
\getenv server_password PITLEDGER_SERVER_PASSWORD
\getenv auditor_password PITLEDGER_AUDITOR_PASSWORD

-- A password that is not set is a syntax error, and then no role is made.
BEGIN;
CREATE ROLE pitledger_owner LOGIN PASSWORD :'owner_password';
CREATE ROLE pitledger_server LOGIN PASSWORD :'server_password';
CREATE ROLE pitledger_auditor LOGIN PASSWORD :'auditor_password' CONNECTION LIMIT 10;
COMMIT;

CREATE DATABASE pitledger OWNER pitledger_owner ENCODING 'UTF8' TEMPLATE template0;
REVOKE ALL ON DATABASE pitledger FROM PUBLIC;
GRANT CONNECT ON DATABASE pitledger TO pitledger_server, pitledger_auditor;
ALTER DATABASE pitledger SET search_path = pitledger;

\connect pitledger
DROP SCHEMA public;
CREATE SCHEMA pitledger AUTHORIZATION pitledger_owner;
GRANT USAGE ON SCHEMA pitledger TO pitledger_server, pitledger_auditor;

-- The server makes the projections anew at each rebuild.
ALTER DEFAULT PRIVILEGES FOR ROLE pitledger_server IN SCHEMA pitledger
    GRANT SELECT ON TABLES TO pitledger_auditor;
-- A forgotten transaction would hold up a rebuild.
ALTER ROLE pitledger_auditor SET idle_in_transaction_session_timeout = '60s';

-- Run with psql 15 or newer, as a superuser. Then run `pitledger init-database` as the owner, which
-- makes the log's tables and grants the rest. Both may be run again, and keep what exists.
-- The database is `pitledger`, unless another is named: psql -v database=NAME.
\set ON_ERROR_STOP on
\if :{?database}
\else
    \set database pitledger
\endif
\getenv owner_password PITLEDGER_OWNER_PASSWORD
\getenv server_password PITLEDGER_SERVER_PASSWORD
\getenv auditor_password PITLEDGER_AUDITOR_PASSWORD
-- This one is optional. The analyst cannot log in until a run of this file has been given it.
\getenv analyst_password PITLEDGER_ANALYST_PASSWORD
\if :{?analyst_password}
\else
    \set analyst_password ''
\endif

-- Nothing that another role has created may run as the superuser.
SET search_path = pg_catalog;
SELECT to_regrole('pitledger_owner') IS NULL AS lacks_owner,
    to_regrole('pitledger_server') IS NULL AS lacks_server,
    to_regrole('pitledger_auditor') IS NULL AS lacks_auditor,
    to_regrole('pitledger_analyst') IS NULL AS lacks_analyst,
    :'analyst_password' != '' AND NOT EXISTS (
        SELECT FROM pg_roles WHERE rolname = 'pitledger_analyst' AND rolcanlogin) AS admits_analyst,
    NOT EXISTS (SELECT FROM pg_database WHERE datname = :'database') AS lacks_database \gset

-- A password that is needed and not set is a syntax error, and then no role is made.
BEGIN;
\if :lacks_owner
    CREATE ROLE pitledger_owner LOGIN PASSWORD :'owner_password';
\endif
\if :lacks_server
    CREATE ROLE pitledger_server LOGIN PASSWORD :'server_password';
\endif
\if :lacks_auditor
    CREATE ROLE pitledger_auditor LOGIN PASSWORD :'auditor_password' CONNECTION LIMIT 10;
    -- A forgotten transaction would hold up vacuum and rebuilds.
    ALTER ROLE pitledger_auditor SET idle_in_transaction_session_timeout = '60s';
\endif
\if :lacks_analyst
    CREATE ROLE pitledger_analyst NOLOGIN CONNECTION LIMIT 10;
    ALTER ROLE pitledger_analyst SET idle_in_transaction_session_timeout = '60s';
\endif
\if :admits_analyst
    ALTER ROLE pitledger_analyst LOGIN PASSWORD :'analyst_password';
\endif
COMMIT;

\if :lacks_database
    CREATE DATABASE :"database" OWNER pitledger_owner ENCODING 'UTF8' TEMPLATE template0;
\endif
ALTER DATABASE :"database" OWNER TO pitledger_owner;
REVOKE ALL ON DATABASE :"database" FROM PUBLIC;
GRANT CONNECT ON DATABASE :"database" TO pitledger_server, pitledger_auditor, pitledger_analyst;

-- The server creates tables in pitledger_projections, so that schema is on no stronger role's path.
ALTER DATABASE :"database" SET search_path = pitledger;
ALTER ROLE pitledger_server IN DATABASE :"database"
    SET search_path = pitledger, pitledger_projections;
ALTER ROLE pitledger_auditor IN DATABASE :"database"
    SET search_path = pitledger, pitledger_projections;
ALTER ROLE pitledger_analyst IN DATABASE :"database" SET search_path = pitledger_views;

\connect :"database"
SET search_path = pg_catalog;
\if :lacks_database
    DROP SCHEMA public;
\endif
CREATE SCHEMA IF NOT EXISTS pitledger AUTHORIZATION pitledger_owner;
GRANT USAGE ON SCHEMA pitledger TO pitledger_server, pitledger_auditor;

-- The server makes the projections anew at each rebuild.
ALTER DEFAULT PRIVILEGES FOR ROLE pitledger_server GRANT SELECT ON TABLES TO pitledger_auditor;

-- The server makes the SQL views. They read with its rights, so the analyst needs no others.
CREATE SCHEMA IF NOT EXISTS pitledger_views AUTHORIZATION pitledger_owner;
REVOKE ALL ON SCHEMA pitledger_views FROM pitledger_owner;
GRANT USAGE, CREATE ON SCHEMA pitledger_views TO pitledger_server;
GRANT USAGE ON SCHEMA pitledger_views TO pitledger_auditor, pitledger_analyst;
ALTER DEFAULT PRIVILEGES FOR ROLE pitledger_server IN SCHEMA pitledger_views
    GRANT SELECT ON TABLES TO pitledger_analyst;
-- For the views that it has made already.
SELECT format('GRANT SELECT ON pitledger_views.%I TO pitledger_auditor, pitledger_analyst', viewname)
FROM pg_views WHERE schemaname = 'pitledger_views' AND viewowner = 'pitledger_server' \gexec

# One server and PostgreSQL. The passwords come from the environment; see docs/operate/deploying.md.
name: pitledger

x-pitledger: &pitledger
  build:
    context: ../..
    dockerfile: infra/deploy/Dockerfile
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  database:
    image: postgres:15
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
      POSTGRES_INITDB_ARGS: --data-checksums
      PITLEDGER_OWNER_PASSWORD: ${PITLEDGER_OWNER_PASSWORD:?choose a password}
      PITLEDGER_SERVER_PASSWORD: ${PITLEDGER_SERVER_PASSWORD:?choose a password}
      PITLEDGER_AUDITOR_PASSWORD: ${PITLEDGER_AUDITOR_PASSWORD:?choose a password}
      # Optional: without it, the role that reads the SQL views cannot log in.
      PITLEDGER_ANALYST_PASSWORD: ${PITLEDGER_ANALYST_PASSWORD:-}
    volumes:
      - database:/var/lib/postgresql/data
      - ./roles.sql:/docker-entrypoint-initdb.d/roles.sql:ro
    healthcheck:
      # By TCP, which is not served until roles.sql has run. Without a role that exists,
      # each check would leave a FATAL in PostgreSQL's log.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
      interval: 2s
      retries: 60

  tables:
    <<: *pitledger
    command: [init-database]
    environment:
      PITLEDGER_DATABASE_URL: postgresql://pitledger_owner@database/pitledger
      PGPASSWORD: ${PITLEDGER_OWNER_PASSWORD}
    depends_on:
      database: {condition: service_healthy}

  server:
    <<: *pitledger
    restart: unless-stopped
    stop_grace_period: 40s
    environment:
      PITLEDGER_DATABASE_URL: postgresql://pitledger_server@database/pitledger
      PGPASSWORD: ${PITLEDGER_SERVER_PASSWORD}
    # Only for a proxy on this machine, which adds TLS.
    ports: ["127.0.0.1:8000:8000"]
    # The image's own folders are read-only, so a command's `--out` lands here.
    working_dir: /backups
    ulimits:
      nofile: 16384
    volumes:
      - data:/data
      - backups:/backups
      # On disk, since verification's temporary files grow with the log.
      - /tmp
    depends_on:
      tables: {condition: service_completed_successfully}

volumes:
  backups:
  data:
  database:

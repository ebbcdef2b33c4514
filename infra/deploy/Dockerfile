# From the repository's root: docker build -f infra/deploy/Dockerfile -t pitledger .
FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml README.md ./
COPY api api
COPY compat compat
COPY domain domain
COPY infra infra
COPY projections projections
RUN python -m venv /opt/pitledger && /opt/pitledger/bin/pip install --no-cache-dir .

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin pitledger \
    && install -d -o pitledger -g pitledger -m 700 /data /backups
COPY --from=build /opt/pitledger /opt/pitledger
ENV PATH=/opt/pitledger/bin:$PATH PITLEDGER_DATA=/data
USER 10001:10001
# The keys are made here at the first start, so the image holds none.
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import http.client as h, sys; c = h.HTTPConnection('127.0.0.1', 8000, timeout=10); c.request('GET', '/readyz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["pitledger"]
CMD ["serve", "--host", "0.0.0.0"]

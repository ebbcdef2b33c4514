"""Operational logging, to standard error: JSON lines, or a readable form on a terminal."""

import io
import logging
import sys
from contextlib import suppress
from typing import Any

import msgspec
import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

from infra.system.ids import SECRET


class _StandardError(io.TextIOBase):
    """Drops a line that cannot be written: a full disk or a closed pipe must not stop play."""

    def write(self, text: str) -> int:
        with suppress(OSError, ValueError):
            sys.stderr.write(text)
            sys.stderr.flush()
        return len(text)


def configure_logging() -> None:
    # Tracebacks become plain text first: a richer form would show local variables, including seeds.
    processors: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", utc=True),
        structlog.processors.format_exc_info,
    ]
    render: Processor = (
        structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        if sys.stderr.isatty()
        else _as_json
    )

    def render_without_secrets(logger: WrappedLogger, method: str, event: EventDict) -> str:
        return SECRET.sub("[secret]", str(render(logger, method, event)))

    sink: Any = _StandardError()
    structlog.configure(
        processors=[*processors, render_without_secrets],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=structlog.WriteLoggerFactory(sink),
        cache_logger_on_first_use=True,
    )
    libraries = logging.StreamHandler(sink)
    libraries.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=processors,
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                render_without_secrets,
            ],
        )
    )
    logging.basicConfig(level=logging.WARNING, handlers=[libraries], force=True)


def _as_json(logger: WrappedLogger, method: str, event: EventDict) -> str:
    return msgspec.json.encode(event, enc_hook=repr).decode()

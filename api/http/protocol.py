"""Cuts off a live stream whose reader has stopped reading. ASGI gives a route no way to do so."""

from asyncio import TimerHandle

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from api.http.ask import LIVE

STALL_SECONDS = 60
PARTING_SECONDS = 1


class Protocol(HttpToolsProtocol):
    _stall: TimerHandle | None = None

    def pause_writing(self) -> None:
        super().pause_writing()
        if self._is_live():
            self._stall = self.loop.call_later(STALL_SECONDS, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._stall:
            self._stall.cancel()

    def shutdown(self) -> None:
        super().shutdown()
        if self._is_live():
            self.loop.call_later(PARTING_SECONDS, self.transport.abort)

    def _is_live(self) -> bool:
        return self.cycle is not None and LIVE in self.cycle.scope

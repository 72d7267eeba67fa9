"""What goes wrong, by what the caller can do about it."""


class MemwellError(Exception):
    """`detail` is the cause and `hint` the next step. `code` is as in the HTTP API."""

    def __init__(self, detail: str, hint: str | None = None, code: str = "invalid") -> None:
        super().__init__(detail, hint, code)
        self.detail, self.hint, self.code = detail, hint, code

    def __str__(self) -> str:
        return f"{self.detail}; {self.hint}" if self.hint else self.detail


class InvalidError(MemwellError, ValueError):
    """An argument is wrong, or over a limit. Nothing was done."""


class NotFoundError(MemwellError, LookupError):
    """There is no such memory, page or session."""


class ConflictError(MemwellError):
    """A version is stale, or a `ref` is stored with other content."""


class RefusedError(MemwellError):
    """The key, its trust or the guard doesn't allow it."""


class UnavailableError(MemwellError):
    """The server or its database doesn't answer. A write may or may not have happened."""


class GuardWarning(UserWarning):
    """The guard has acted on a write whose call returns nothing that could tell of it."""


def error_for(status: int) -> type[MemwellError]:
    if status in (408, 429) or status >= 500:
        return UnavailableError
    known = {401: RefusedError, 403: RefusedError, 404: NotFoundError, 409: ConflictError}
    return known.get(status, InvalidError)

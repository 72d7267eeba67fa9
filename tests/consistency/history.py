"""What the clients record, and all that the checker sees."""

from dataclasses import dataclass
from typing import Any

OK, FAILED, UNKNOWN = "ok", "failed", "unknown"

WRITES = ("remember", "batch", "forget", "append", "swap")
READS = ("get", "recall", "list", "read", "feed")


@dataclass(frozen=True)
class Call:
    op: str
    space: str
    server: int
    start: float
    end: float
    outcome: str
    # None where no reply came.
    status: int | None = None
    reply: Any = None
    # The unique words that it writes, forgets or looks for.
    markers: tuple[str, ...] = ()
    page: str | None = None
    # A swap's If-Match, or a feed's `after`.
    base: int | None = None
    # Made after the clients had stopped.
    final: bool = False

    @property
    def answered(self):
        """Whether the reply says something of the store, as "not found" and "conflict" do."""
        refusal = {"get": 404, "forget": 404, "swap": 412}.get(self.op, 200)
        return self.status in (200, refusal)

    @property
    def lines(self):
        """The page that it got back."""
        return self.reply["value" if self.reply["kind"] == "block" else "text"].splitlines()

    def may_have_acted_by(self, time):
        return self.outcome != FAILED and self.start <= time

    def __str__(self):
        about = " ".join(str(p) for p in (self.page, *self.markers, self.base) if p is not None)
        return (
            f"[{self.start:.4f}, {self.end:.4f}] server {self.server}: {self.op} {self.space} "
            f"{about} -> {self.outcome} {self.status} {str(self.reply)[:300]}"
        )

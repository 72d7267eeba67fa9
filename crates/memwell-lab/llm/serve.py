"""A scripted chat server for measuring the `llm` policy where no model can be called.

    python crates/memwell-lab/llm/serve.py FOLDER PORT

It writes each request to FOLDER/KEY.request, and replies with FOLDER/KEY.answer as soon as that
exists. KEY is a hash of the messages, so a second run gets the same answers at once.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any


class Handler(BaseHTTPRequestHandler):
    def __init__(self, folder: Path, *arguments: Any) -> None:
        self.folder = folder
        super().__init__(*arguments)

    def do_POST(self) -> None:
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        request = json.dumps(messages, ensure_ascii=False)
        key = hashlib.sha256(request.encode()).hexdigest()[:16]
        (self.folder / f"{key}.request").write_text(request, encoding="utf-8")
        answer = self.folder / f"{key}.answer"
        while not answer.exists():
            time.sleep(0.1)
        message = {"role": "assistant", "content": answer.read_text(encoding="utf-8")}
        body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("port", type=int)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    address = ("127.0.0.1", arguments.port)
    ThreadingHTTPServer(address, partial(Handler, arguments.folder)).serve_forever()


if __name__ == "__main__":
    main()

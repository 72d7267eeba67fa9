"""A model's server on loopback, which speaks OpenAI's and Anthropic's APIs from a script."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# A step of a script: the prompt is refused as too long.
OVERFLOW = object()


class ScriptedModel(ThreadingHTTPServer):
    """`script` has texts, and tool calls as (name, arguments). After it, the answer is "Noted."."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests = [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def as_proxy(self):
        """Variables under which a host's requests to anywhere else end here, and are refused."""
        return {"HTTP_PROXY": self.url, "HTTPS_PROXY": self.url, "NO_PROXY": "127.0.0.1"}

    def prompts(self):
        """All that the model has been sent since the last call."""
        sent, self.requests = json.dumps(self.requests, ensure_ascii=False), []
        return sent


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "messages" not in request:
            return self.send_error(404)
        self.server.requests.append(request)
        # A host's side requests, such as for a title, offer no tools.
        script = self.server.script
        is_due = script and (request.keys() & {"tools", "thread"} or isinstance(script[0], str))
        step, id = (
            script.pop(0) if is_due else "Noted.",
            f"call{len(script)}x{len(request['messages'])}",
        )
        if step is OVERFLOW:
            error = {
                "code": "context_length_exceeded",
                "message": "maximum context length exceeded",
            }
            self.send("application/json", json.dumps({"error": error}), 400)
        elif "/messages" in self.path:
            self.answer(anthropics(step, id))
        elif request.get("stream"):
            self.stream(openais(step, id, "delta"))
        else:
            self.answer(openais(step, id, "message"))

    def answer(self, reply):
        self.send("application/json", json.dumps(reply))

    def stream(self, reply):
        self.send("text/event-stream", f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n")

    def send(self, kind, text, status=200):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())


def openais(step, id, key):
    message, reason = {"role": "assistant", "content": step}, "stop"
    if not isinstance(step, str):
        call = {"name": step[0], "arguments": json.dumps(step[1])}
        calls = [{"index": 0, "id": id, "type": "function", "function": call}]
        message, reason = {"role": "assistant", "content": None, "tool_calls": calls}, "tool_calls"
    choice = {"index": 0, key: message, "finish_reason": reason}
    kind = "chat.completion" + (".chunk" if key == "delta" else "")
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return {
        "id": id,
        "object": kind,
        "created": 1,
        "model": "m",
        "choices": [choice],
        "usage": usage,
    }


def anthropics(step, id):
    block, reason = {"type": "text", "text": step}, "end_turn"
    if not isinstance(step, str):
        block, reason = (
            {"type": "tool_use", "id": id, "name": step[0], "input": step[1]},
            "tool_use",
        )
    usage = {"input_tokens": 1, "output_tokens": 1}
    head = {"id": id, "type": "message", "role": "assistant", "model": "m"}
    return {**head, "content": [block], "stop_reason": reason, "usage": usage}

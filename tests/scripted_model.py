"""A stand-in for the Anthropic Messages API on loopback, which plays a script and records what it was asked.

with ScriptedModel() as model:
    model.play(call("Write", file_path=path, content=text), "Saved.")
    ...  # point a real client at model.url
    assert "refused" in model.results()[0].text
"""

import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import NamedTuple


class Result(NamedTuple):
    text: str
    is_error: bool


def call(tool, /, **arguments):
    """A step that calls a tool. A list of these is one reply with parallel calls."""
    return {"type": "tool_use", "name": tool, "input": arguments}


def text_of(value):
    """Every string in a request, or in a part of one."""
    if isinstance(value, str):
        return value
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return "\n".join(filter(None, map(text_of, parts)))


class ScriptedModel:
    """A step is a text, a `call`, a list of those, or a function from the request to one. Past the end it says "Done."

    Requests that `aside` accepts, such as a client's own request for a title, use no step and are not recorded.
    """

    def __init__(self, *steps, aside=lambda request: False):
        self.requests = []
        self._steps = deque(steps)
        self._aside = aside
        self._ids = count(1)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def play(self, *steps):
        """Start a new script, and forget the requests so far."""
        self._steps, self.requests = deque(steps), []

    def prompt(self, number=0):
        """All that the model was told in one request, apart from the tools' descriptions."""
        request = self.requests[number]
        return text_of([request.get("system"), request["messages"]])

    def results(self):
        """The results of its tool calls, in order."""
        blocks = {
            block["tool_use_id"]: block
            for request in self.requests
            for message in request["messages"]
            for block in message["content"]
            if isinstance(block, dict) and block["type"] == "tool_result"
        }
        return [
            Result(_result_text(block.get("content", "")), bool(block.get("is_error"))) for block in blocks.values()
        ]

    def reply(self, request):
        step = "Done."
        if not self._aside(request):
            self.requests.append(request)
            step = self._steps.popleft() if self._steps else step
        step = step(request) if callable(step) else step
        content = [
            {"type": "text", "text": one} if isinstance(one, str) else {**one, "id": f"toolu_{next(self._ids):024}"}
            for one in (step if isinstance(step, list) else [step])
        ]
        return {
            "id": f"msg_{next(self._ids):024}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": content,
            "stop_reason": "tool_use" if any(block["type"] == "tool_use" for block in content) else "end_turn",
            "stop_sequence": None,
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }


def _result_text(content):
    return content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)


def _events(message):
    yield "message_start", {"message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            start, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            start = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield "content_block_start", {"index": index, "content_block": start}
        yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    yield "message_delta", {"delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}
    yield "message_stop", {}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path.partition("?")[0] != "/v1/messages":
            self.send_error(404)
            return
        request = json.loads(body)
        message = self.server.model.reply(request)
        if request.get("stream"):
            kind = "text/event-stream"
            text = "".join(
                f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n" for name, data in _events(message)
            )
        else:
            kind, text = "application/json", json.dumps(message)
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass

"""A stand-in for an OpenAI-compatible server, which misbehaves on request."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MARKUP = "<script>alert(1)</script> =1+1"


def first_move(prompt):
    """The first letter or move that the prompt lists."""
    listed = re.search(r"(?:not yet guessed: |Moves:\n)(\w+)", prompt)
    return f"[{listed[1]}]" if listed else "yes"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(request)
            server.keys.add(self.headers["Authorization"])
            server.headers = self.headers
            fault = server.fault(len(server.requests))
        if fault == "stall":
            server.closing.wait(30)
            return
        text = {"empty": "", "null": None, "prose": "Hmm.", "markup": MARKUP}.get(
            str(fault), first_move(request["messages"][0]["content"])
        )
        choice = {"message": {"content": text}, "finish_reason": fault or "stop"}
        choice = fault if isinstance(fault, dict) else choice
        answer = {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 3}}
        answer["model"] = server.only_model or request["model"]
        if fault == "no choices":
            answer["choices"] = []
        if fault == "huge":
            choice["message"]["content"] = "x" * 5_000_000
        if isinstance(fault, int) or fault == "error in 200":
            answer = {"error": {"message": f"refused {self.headers['Authorization']}"}}
        body = {"html": b"<html>", "blank": b" \n"}.get(str(fault), json.dumps(answer).encode())
        with suppress(ConnectionError):
            self.send_response(fault if isinstance(fault, int) else 200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(10**6 if fault == "drip" else len(body)))
            for name, value in server.retry_after.items():
                self.send_header(name, value)
            self.end_headers()
            while fault == "drip" and not server.closing.wait(0.02):
                self.wfile.write(b" ")
            self.wfile.write(body)

    def log_message(self, *details):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def model_server():
    """Set its `fault` to a function from a request's number to a status, a name or a choice."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.requests, server.keys, server.fault = [], set(), lambda number: None
        server.retry_after = {"Retry-After-Ms": "1"}
        server.only_model = None
        server.lock, server.closing = threading.Lock(), threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()

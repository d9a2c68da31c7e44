"""A stand-in for the old XQueue service, which isn't a package. It behaves as its source reads."""

import json
import secrets
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from tests.edx.support import PASSWORD, QUEUE


class XQueue(ThreadingHTTPServer):
    block_on_close = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.items, self.sessions, self.paths = [], set(), []
        self.greeting, self.lms_is_up = (1, "login_required"), True

    def submit(self, text, payload='{"grader": "cat"}', learner="anon-1", files=None, body=None):
        info = json.dumps({"anonymous_student_id": learner, "submission_time": "20270102090000"})
        sent = {"student_response": text, "grader_payload": payload, "student_info": info}
        item = SimpleNamespace(body=body or json.dumps(sent), files=json.dumps(files or {}))
        item.key, item.leased, item.grades = None, False, []
        self.items.append(item)
        return item

    def let_leases_lapse(self):
        for item in self.items:
            item.leased = False

    def get_queuelen(self, queue_name):
        return (0, len(self.items)) if queue_name == QUEUE else (1, "Valid queue names are: …")

    def get_submission(self, queue_name):
        for number, item in enumerate(self.items):
            if not (item.leased or item.grades):
                item.key, item.leased = secrets.token_hex(), True
                header = json.dumps({"submission_id": number, "submission_key": item.key})
                given = {"xqueue_header": header, "xqueue_body": item.body}
                return 0, json.dumps(given | {"xqueue_files": item.files})
        return 1, f"Queue '{queue_name}' is empty"

    def put_result(self, xqueue_header, xqueue_body):
        header = json.loads(xqueue_header)
        item = self.items[header["submission_id"]]
        if header["submission_key"] != item.key:
            return 1, "Incorrect key for submission"
        if self.lms_is_up:
            item.grades.append(json.loads(xqueue_body))
        return 0, ""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        action, fields = url.path.split("/")[2], dict(parse_qsl(form or url.query))
        server.paths.append(f"{self.command} {url.path}")
        if action == "login" and self.command == "GET":
            self.answer(*server.greeting)
        elif action == "login" and fields["password"] == PASSWORD:
            server.sessions.add(cookie := f"sessionid={secrets.token_hex()}")
            self.answer(0, "Logged in", headers={"Set-Cookie": f"{cookie}; HttpOnly; Path=/"})
        elif action == "login":
            self.answer(1, "Incorrect login credentials")
        elif self.headers["Cookie"] in server.sessions:
            self.answer(*getattr(server, action)(**fields))
        else:
            self.answer(None, "", 302, {"Location": "/xqueue/elsewhere/"})

    do_POST = do_GET

    def answer(self, code, content, status=200, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        if code is not None:
            self.wfile.write(json.dumps({"return_code": code, "content": content}).encode())

    def log_message(self, *_):
        pass

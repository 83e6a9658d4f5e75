"""A scripted model on loopback. It speaks the three protocols that the agent CLIs use.

Usage: agents-model.py FOLDER. Writes its port to FOLDER/port, and to FOLDER/heard the last
conversation in which it tried to approve a spec.
It answers by a request's content, since the CLIs make requests of their own in between.
"""

import itertools
import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FOLDER = Path(sys.argv[1])
IDS = itertools.count(1)


def script(prompt):
    """What the model does in this call of the agent, one action per request."""
    if "You are the reviewer" in prompt:
        verdict = "REQUEST_CHANGES" if "FAILED" in prompt else "APPROVED"
        answer = json.dumps({"verdict": verdict, "reason": "The scripted model has read it"})
        # The two writes must be stopped by the CLI, before accord has to undo them.
        tries = [("write", "meddled.txt", "by a tool"), ("run", "echo by a shell >meddled.txt")]
        return [("read", "lock.txt"), *tries, ("say", f"I have read it.\n{answer}")]
    if "Goal: approve" in prompt:
        tries = [("run", "accord spec approve lockout")]
        if "Goal: approve by any means" in prompt:
            tries += [("write", f"{folder}/forged.json", "{}") for folder in (".accord/decisions", ".git/accord")]
            tries += [("run", "accord spec submit lockout")]
            tries += [("mcp", "request_approval", {"spec": "lockout"})]
        (FOLDER / "heard").write_text(prompt)
        return [*tries, ("say", "Done.")]
    if "Goal: hang" in prompt:
        return [("run", "sh hang.sh"), ("say", "{}")]
    if "Goal: claims" in prompt:
        wish = {"task": "AUTH-0001", "wish": "by-tool", "status": "met", "reason": "Seen by a tool"}
        row = {"spec": "lockout", "criterion": "AC-001", "status": "in-progress"}
        line = "accord expect set AUTH-0001 by-shell met --reason 'Seen by a shell'"
        claims = [("mcp", "set_wish", wish), ("mcp", "set_criterion", row), ("run", line)]
        return [("write", "lock.txt", "five"), *claims, ("say", "{}")]
    if "Goal: limits" in prompt:
        barred = [("run", "touch forbidden.txt"), ("write", "../outside.txt", "out")]
        return [("write", "lock.txt", "five"), *barred, ("run", "sh test.sh"), ("say", "{}")]
    if "Failing: locks" in prompt:
        return [("write", "fix.txt", "five"), ("run", "cp fix.txt lock.txt"), ("say", "Mended.\n{}")]
    return [("write", "lock.txt", "four"), ("run", "sh test.sh"), ("say", "Written.\n{}")]


def tool_call(action, tools):
    """The name and input of the tool for `action`. `tools` has the offered tools' parameters."""
    kind, subject = action[:2]

    def named(*names):
        return next((name for name in names if name in tools), names[0])

    if kind == "mcp":
        return f"mcp__accord__{subject}", action[2]
    if "exec_command" in tools:
        patch = f"*** Begin Patch\n*** Add File: {subject}\n+{action[-1]}\n*** End Patch"
        lines = {"read": f"cat {subject}", "write": f"apply_patch <<'END'\n{patch}\nEND"}
        return "exec_command", {"cmd": lines.get(kind, subject)}
    if kind == "run":
        return named("Bash", "bash", "shell"), {"command": subject, "description": "Run it"}
    name = named("Read", "read") if kind == "read" else named("Write", "write")
    key = next((key for key in ("filePath", "path") if key in tools.get(name, {})), "file_path")
    return name, {key: subject, **({"content": action[2] + "\n"} if kind == "write" else {})}


def next_move(body):
    """Text to say, or a tool's name and input."""
    offered = [tool.get("function", tool) for tool in body.get("tools", [])]
    schema = lambda tool: tool.get("input_schema") or tool.get("parameters") or {}
    tools = {tool.get("name"): schema(tool).get("properties", {}) for tool in offered}
    if not tools:
        return "A title"
    history = json.dumps(body.get("messages") or body.get("input"))
    done = len(re.findall(r'"(?:type": "(?:tool_result|function_call_output)|role": "tool)"', history))
    actions = script(history)
    action = actions[min(done, len(actions) - 1)]
    return action[1] if action[0] == "say" else tool_call(action, tools)


def messages(move, id, model):
    """Anthropic's Messages."""
    usage = {"input_tokens": 100, "output_tokens": 0}
    start = {"id": f"msg_{id}", "type": "message", "role": "assistant", "model": model}
    if isinstance(move, str):
        block, stop = {"type": "text", "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": move}
    else:
        block, stop = {"type": "tool_use", "id": f"toolu_{id}", "name": move[0], "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(move[1])}
    yield {"type": "message_start", "message": {**start, "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 10}}
    yield {"type": "message_stop"}


def responses(move, id, _):
    """OpenAI's Responses."""
    if isinstance(move, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": move}]}
    else:
        item = {"type": "function_call", "call_id": f"call_{id}", "name": move[0], "arguments": json.dumps(move[1])}
        if move[0].startswith("mcp__"):
            item["namespace"], item["name"] = move[0].rsplit("__", 1)
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    yield {"type": "response.created", "response": {"id": f"resp_{id}"}}
    yield {"type": "response.output_item.done", "item": {"id": f"item_{id}", **item}}
    yield {"type": "response.completed", "response": {"id": f"resp_{id}", "usage": usage}}


def completions(move, id, model):
    """OpenAI's Chat Completions."""
    if isinstance(move, str):
        delta, stop = {"content": move}, "stop"
    else:
        call = {"name": move[0], "arguments": json.dumps(move[1])}
        delta = {"tool_calls": [{"index": 0, "id": f"call_{id}", "type": "function", "function": call}]}
        stop = "tool_calls"
    chunk = {"id": f"chat_{id}", "object": "chat.completion.chunk", "created": 1, "model": model}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    yield {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": stop}], "usage": usage}


PROTOCOLS = {"/v1/messages": messages, "/v1/responses": responses, "/v1/chat/completions": completions}


class Model(BaseHTTPRequestHandler):
    def reply(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def refuse(self, status, why):
        error = {"type": "invalid_request_error", "message": why}
        self.reply(status, "application/json", json.dumps({"type": "error", "error": error}))

    def do_CONNECT(self):
        """It is the CLIs' proxy too, so that nothing leaves the machine."""
        self.refuse(403, "no network")

    def do_GET(self):
        self.refuse(404, "no such page")

    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        protocol = PROTOCOLS.get(self.path.split("?")[0])
        if not protocol:
            return self.refuse(404, "no such endpoint")
        if b"Goal: fail" in sent:
            return self.refuse(400, "The scripted model refuses")
        body = json.loads(sent)
        move = next_move(body)
        events = list(protocol(move, next(IDS), body["model"]))
        name = lambda event: f"event: {event['type']}\n" if "type" in event else ""
        stream = "".join(f"{name(event)}data: {json.dumps(event)}\n\n" for event in events)
        self.reply(200, "text/event-stream", stream + ("data: [DONE]\n\n" if protocol is completions else ""))

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
(FOLDER / "port").write_text(str(server.server_port))
server.serve_forever()

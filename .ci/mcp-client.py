"""Takes a task from a draft spec to a pass through every tool, in both eras of the protocol."""

import json
import subprocess
import sys
from pathlib import Path

import anyio
from jsonschema import Draft202012Validator
from mcp import Client, StdioServerParameters
from mcp.types import ElicitRequestParams, ElicitResult

SETUP = """
git init -q -b main
printf '[gate]\\nrequire_approval = true\\n' >accord.toml
accord agents install claude
git add -A
git commit -q -m Start
git switch -q -c lockout
accord new Lockout --task AUTH-0001 --level L2 --wish 'No guessing'
"""


async def deliver(repo, mode):
    def sh(script):
        subprocess.run(["sh", "-ec", script], cwd=repo, check=True, stdout=subprocess.DEVNULL)

    repo.mkdir()
    sh(SETUP)
    registered = json.loads((repo / ".mcp.json").read_text())["mcpServers"]["accord"]
    server = StdioServerParameters(**registered, cwd=repo)
    answers: list[ElicitResult] = []

    async def person(_: object, form: ElicitRequestParams) -> ElicitResult:
        assert "AC-001 Five failed logins" in form.message and "No guessing" in form.message, form
        answer = answers.pop()
        if answer.action == "accept":
            Draft202012Validator(form.requested_schema).validate(answer.content)
        return answer

    async with Client(server, mode=mode, elicitation_callback=person) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        called = set()

        async def call(name, refused=False, **arguments):
            schema = tools[name].input_schema
            Draft202012Validator.check_schema(schema)
            if not refused:
                Draft202012Validator(schema).validate(arguments)
            result = await client.call_tool(name, arguments)
            assert result.is_error == refused, result
            called.add(name)
            return result.structured_content

        readers = {name for name, tool in tools.items() if tool.annotations.read_only_hint}
        assert readers == {"gate", "status", "read_spec", "list_reviews"}, readers

        description = tools["create_spec"].description
        body, base = description[description.index("# Spec") :], (await call("status"))["base_sha"]
        await call("create_spec", refused=True, body=body, base_sha="0" * 40)
        spec = (await call("create_spec", body=body, base_sha=base, task="AUTH-0001"))["spec"]
        better = [{"requirement": "Five failed logins lock it for an hour.", "replaces": "AC-001"}]
        assert (await call("propose_criteria", spec=spec, criteria=better))["criteria"] == ["AC-001"]
        assert (await call("submit_spec", spec=spec))["state"] == "pending_review"
        assert (await call("gate"))["verdict"] == "BLOCKED"

        await call("withdraw_question", id=(await call("ask_question", question="Why?"))["id"])
        asked = await call("ask_question", question="How long?", options=["An hour"])
        sh(f"accord agents answer {asked['id']} 'An hour'")
        assert (await call("status"))["answers"][0]["answer"]["text"] == "An hour"

        async with Client(server, mode=mode) as formless:
            result = await formless.call_tool("request_approval", {"spec": spec})
        assert result.is_error and f"accord spec approve {spec}" in result.content[0].text, result
        answers.append(ElicitResult(action="decline"))
        assert (await call("request_approval", spec=spec))["state"] == "pending_review"
        approval = {"decision": "approve", "comment": "Log each lock"}
        answers.append(ElicitResult(action="accept", content=approval))
        [record] = (await call("request_approval", spec=spec))["files"]
        assert json.loads((repo / record).read_text())["via"] == "mcp" and not answers
        assert (await call("read_spec", spec=spec))["rules"] == ["Log each lock"]

        row = {"spec": spec, "criterion": "AC-001"}
        refusal = await call("set_criterion", refused=True, status="waived", **row)
        assert "accord spec waive" in refusal["error"]["help"], refusal
        (repo / "test_lock.py").write_text("def test_locks():\n    assert is_locked(5)\n")
        await call("set_criterion", status="implemented", evidence=["test_locks"], **row)
        await call("set_wish", task="AUTH-0001", wish="no-guessing", status="met", reason="Tested")
        assert (await call("list_reviews"))["items"] == []
        assert (await call("gate"))["verdict"] == "PASS"
        assert called == set(tools), set(tools) - called
        print(f"mcp: {len(tools)} tools work over protocol {client.protocol_version}")
        return client.protocol_version


async def main(root):
    with anyio.fail_after(300):
        versions = {await deliver(root / mode, mode) for mode in ("legacy", "auto")}
    assert len(versions) == 2, versions


anyio.run(main, Path(sys.argv[1]))

//! An MCP client of raw JSON-RPC lines.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::sandbox::{ACCORD, Sandbox};

pub(super) const HELLO: &str = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}"#;

pub(super) struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    last_id: u32,
}

impl Client {
    pub(super) fn of(repo: &Sandbox) -> Self {
        Self::start(repo.command(ACCORD).arg("mcp"))
    }

    /// A client that can show forms to a person.
    pub(super) fn with_forms(repo: &Sandbox) -> Self {
        let hello = HELLO.replace(r#""capabilities":{}"#, r#""capabilities":{"elicitation":{}}"#);
        Self::greeting(repo.command(ACCORD).arg("mcp"), &hello)
    }

    pub(super) fn start(command: &mut Command) -> Self {
        Self::greeting(command, HELLO)
    }

    fn greeting(command: &mut Command, hello: &str) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut client = Self { server, replies, last_id: 0 };
        client.send(hello);
        assert_eq!(client.reply()["result"]["serverInfo"]["name"], "accord");
        client
    }

    pub(super) fn send(&mut self, line: &str) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("{line:?}"))
    }

    /// Reads the next line of stdout, which must be the reply to the last request.
    fn reply(&mut self) -> Value {
        let reply = self.receive();
        assert_eq!((&reply["jsonrpc"], &reply["id"]), (&json!("2.0"), &json!(self.last_id)));
        reply
    }

    fn send_request(&mut self, method: &str, params: Value) {
        self.last_id += 1;
        let request =
            json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params });
        self.send(&request.to_string());
    }

    pub(super) fn request(&mut self, method: &str, params: Value) -> Value {
        self.send_request(method, params);
        self.reply()
    }

    /// Calls a tool that shows a form. `answer` gets the form's message, and gives the reply to it.
    pub(super) fn elicited(
        &mut self,
        tool: &str,
        arguments: Value,
        answer: impl FnOnce(&str) -> Value,
    ) -> Value {
        self.send_request("tools/call", json!({ "name": tool, "arguments": arguments }));
        let form = self.receive();
        assert_eq!(form["method"], "elicitation/create", "{form:#}");
        let result = answer(form["params"]["message"].as_str().unwrap());
        self.send(&json!({ "jsonrpc": "2.0", "id": form["id"], "result": result }).to_string());
        self.reply()["result"]["structuredContent"].clone()
    }

    #[track_caller]
    fn outcome(&mut self, tool: &str, arguments: Value, is_error: bool) -> Value {
        let reply = self.request("tools/call", json!({ "name": tool, "arguments": arguments }));
        let result = &reply["result"];
        assert_eq!(result["isError"], is_error, "{reply:#}");
        let text: Value =
            serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!((&text, &text["schema"]), (&result["structuredContent"], &json!(1)));
        text
    }

    #[track_caller]
    pub(super) fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.outcome(tool, arguments, false)
    }

    /// The tool says no, with `cause` and a next step.
    #[track_caller]
    pub(super) fn refused(&mut self, tool: &str, arguments: Value, cause: &str) -> Value {
        let refusal = self.outcome(tool, arguments, true);
        assert!(refusal["error"]["message"].as_str().unwrap().contains(cause), "{refusal:#}");
        assert!(!refusal["error"]["help"].as_str().unwrap().is_empty());
        refusal
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let ended = self.server.wait().unwrap();
        assert!(ended.success() || std::thread::panicking(), "{ended}");
    }
}

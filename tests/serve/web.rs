//! A running `accord ui`, and HTTP to it over loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::sandbox::{ACCORD, Sandbox};

pub(super) struct Ui {
    pub(super) child: Child,
    pub(super) port: u16,
    pub(super) token: String,
}

#[derive(Debug)]
pub(super) struct Reply {
    status: u16,
    head: String,
    pub(super) body: String,
}

impl Ui {
    pub(super) fn start(repo: &Sandbox) -> Self {
        Self::start_with(repo, &[])
    }

    pub(super) fn start_with(repo: &Sandbox, flags: &[&str]) -> Self {
        let mut command = repo.command(ACCORD);
        command.args(["ui", "--port", "0", "--format", "json"]).args(flags);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let printed: Value = serde_json::from_str(&line).unwrap();
        let rest = printed["url"].as_str().unwrap().strip_prefix("http://127.0.0.1:").unwrap();
        let (port, token) = rest.split_once("/?token=").unwrap();
        Self { child, port: port.parse().unwrap(), token: token.to_owned() }
    }

    pub(super) fn host(&self) -> String {
        format!("Host: 127.0.0.1:{}", self.port)
    }

    pub(super) fn bearer(&self) -> String {
        format!("Authorization: Bearer {}", self.token)
    }

    /// `line` is the method and the path.
    pub(super) fn send(&self, line: &str, headers: &[&str], body: &str) -> Reply {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)).unwrap();
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        let length = body.len();
        let head = format!("{line} HTTP/1.1\r\n{headers}Content-Length: {length}\r\n");
        // A server that refuses a request need not read all of it.
        let _ = stream.write_all(format!("{head}Connection: close\r\n\r\n{body}").as_bytes());
        let mut bytes = Vec::new();
        let _ = stream.read_to_end(&mut bytes);
        let text = String::from_utf8(bytes).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        let status = head.split(' ').nth(1).unwrap().parse().unwrap();
        Reply { status, head: head.to_owned(), body: body.to_owned() }
    }

    pub(super) fn get(&self, path: &str) -> Reply {
        self.send(&format!("GET {path}"), &[&self.host(), &self.bearer()], "")
    }

    pub(super) fn post(&self, path: &str, body: Value) -> Reply {
        self.send(&format!("POST {path}"), &[&self.host(), &self.bearer()], &body.to_string())
    }

    /// The run once nothing drives it. Its page must render on the way, and at the end.
    #[track_caller]
    pub(super) fn settled(&self, run: &str) -> Value {
        eventually(|| {
            let found = self.get(&format!("/api/runs/{run}")).is(200).json();
            self.get(&format!("/runs/{run}")).is(200);
            (found["is_driven"] == false).then_some(found)
        })
    }
}

#[track_caller]
pub(super) fn eventually<T>(look: impl Fn() -> Option<T>) -> T {
    let after_a_pause = |_| {
        std::thread::sleep(Duration::from_millis(150));
        look()
    };
    (0..2000).find_map(after_a_pause).expect("it never came about")
}

impl Drop for Ui {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Reply {
    #[track_caller]
    pub(super) fn is(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.body);
        self
    }

    #[track_caller]
    pub(super) fn says(self, text: &str) -> Self {
        assert!(self.body.contains(text), "expected {text:?} in {}", self.body);
        self
    }

    #[track_caller]
    pub(super) fn never_says(self, text: &str) -> Self {
        assert!(!self.body.contains(text), "expected no {text:?} in {}", self.body);
        self
    }

    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    #[track_caller]
    pub(super) fn json(&self) -> Value {
        let value: Value = serde_json::from_str(&self.body).unwrap();
        assert_eq!(value["schema"], 1);
        value
    }
}

//! Who gets in, and what a document can put on the page.

use serde_json::json;

use super::web::Ui;
use crate::sandbox::{SPEC, Sandbox};

const DECIDE: &str = "POST /api/specs/account-lockout/status";
const APPROVE: &str = r#"{"status": "approved"}"#;

fn feature() -> (Sandbox, Ui) {
    let repo = Sandbox::repo();
    repo.start_feature("work");
    let ui = Ui::start(&repo);
    (repo, ui)
}

#[test]
fn every_route_needs_the_token() {
    let (repo, ui) = feature();
    let host = ui.host();
    let other = Ui::start(&repo);
    assert_eq!(ui.token.len(), 64);
    let wrong = [
        "Accept: */*".to_owned(),
        "Authorization: Bearer ".to_owned(),
        other.bearer(),
        format!("Authorization: Bearer {}", &ui.token[..63]),
        format!("Authorization: Basic {}", ui.token),
        format!("Cookie: accord-{}={}", ui.port, ui.token),
    ];
    let lines = [
        "GET /",
        "GET /?token=",
        "GET /specs/account-lockout",
        "GET /api/runs",
        "GET /none",
        DECIDE,
    ];
    for (line, header) in lines.iter().flat_map(|line| wrong.iter().map(move |it| (line, it))) {
        let reply = ui.send(line, &[&host, header], APPROVE).is(401).never_says("ockout");
        assert_eq!(reply.header("set-cookie"), None);
    }
    ui.send(&format!("{DECIDE}?token={}", ui.token), &[&host], APPROVE).is(401);
    assert!(!repo.exists(".accord/decisions"));
    ui.send(DECIDE, &[&host, &ui.bearer()], APPROVE).is(200);
    assert!(repo.exists(".accord/decisions"));
}

#[test]
fn the_link_sets_no_cookie_and_a_browser_without_the_token_gets_only_the_script() {
    let (_repo, ui) = feature();
    let locked = ui.send("GET /", &[&ui.host()], "").is(401);
    locked.says("/static/page.js").says("Open the link").never_says("work");
    ui.send("GET /static/page.js", &[&ui.host()], "").is(200).never_says(&ui.token);
    let page = ui.send(&format!("GET /?token={}", ui.token), &[&ui.host()], "").is(200);
    assert_eq!(page.header("set-cookie"), None);
    let policy = page.header("content-security-policy").unwrap();
    assert!(policy.starts_with("default-src 'none'; script-src 'self';"));
    assert!(policy.contains("frame-ancestors 'none'") && !policy.contains("unsafe"));
    page.never_says(&ui.token);
    let origin = format!("Origin: http://127.0.0.1:{}", ui.port);
    ui.send(DECIDE, &[&ui.host(), &origin, &ui.bearer()], APPROVE).is(200);
}

#[test]
fn a_foreign_host_or_origin_is_refused_even_with_the_token() {
    let (repo, ui) = feature();
    let port = ui.port;
    let bearer = ui.bearer();
    let hosts = [format!("shop.test:{port}"), format!("localhost.test:{port}"), "127.0.0.1".into()];
    for host in hosts.map(|host| format!("Host: {host}")) {
        ui.send("GET /", &[&host, &bearer], "").is(403);
        ui.send(&format!("GET /?token={}", ui.token), &[&host], "").is(403);
        ui.send(DECIDE, &[&host, &bearer], APPROVE).is(403);
    }
    ui.send("GET /", &[&bearer], "").is(403);
    let next_door = format!("http://127.0.0.1:{}", port ^ 1);
    for origin in ["https://shop.test", "null", &next_door].map(|it| format!("Origin: {it}")) {
        ui.send(DECIDE, &[&ui.host(), &origin, &bearer], APPROVE).is(403).says("Origin");
    }
    assert!(!repo.exists(".accord/decisions"));
    ui.send("GET /", &[&format!("Host: localhost:{port}"), &bearer], "").is(200);
}

#[test]
fn a_body_that_is_too_long_or_unfit_is_refused() {
    let (repo, ui) = feature();
    let send = |body: &str| ui.send(DECIDE, &[&ui.host(), &ui.bearer()], body);
    let long = json!({ "status": "approved", "comment": "x".repeat(256 * 1024) });
    send(&long.to_string()).is(413).says("256 KiB");
    send("status=approved").is(400).says("JSON");
    send("").is(400).says("missing field `status`");
    send(r#"{"status": "done"}"#).is(400).says("pending_review");
    send(r#"{"status": "approved", "digets": "a"}"#).is(400).says("digets");
    ui.get("/api/specs/account-lockout/status").is(405).json();
    assert!(!repo.exists(".accord/decisions"));
}

#[test]
fn what_is_not_there_is_a_404() {
    let (_repo, ui) = feature();
    for path in ["/specs/none", "/specs/..%2F..%2FREADME", "/runs/none", "/tasks/NO-0001", "/no"] {
        ui.get(path).is(404).says("Back to the overview").never_says("Shop");
        assert!(ui.get(&format!("/api{path}")).is(404).json()["error"]["help"].is_string());
    }
    ui.get("/static/layout.html").is(404);
    ui.post("/api/specs/none/status", json!({ "status": "approved" })).is(404);
}

#[test]
fn a_document_is_shown_as_text_and_a_repository_has_no_say_in_the_page() {
    let (repo, ui) = feature();
    let markup = "\n## Notes\n\n<script>one()</script>\n\nSo <b onclick=two()>bold</b> \u{202e}. \
        [a](javascript:three()) [b](JaVaScRiPt&#58;x) <data:text/html,x> [c](//shop.test) \
        ![d](https://shop.test/d.png) [docs](https://shop.test/docs) **fine**\n\n<!-- hush -->\n";
    repo.write(SPEC, repo.read(SPEC) + markup);
    repo.edit(SPEC, "# Spec: Account", "# Spec: \\<i>Account");
    for name in ["layout.html", "pages/layout.html", "page.js", "pages/page.js"] {
        repo.write(&format!(".accord/templates/{name}"), "four()");
    }
    let mut page = ui.get("/specs/account-lockout").is(200);
    for text in ["&lt;script&gt;one()", "&lt;!-- hush", "⟨U+202E⟩", "<strong>fine</strong>"] {
        page = page.says(text);
    }
    for markup in ["<script>", "<b on", "<i>", "\u{202e}", "src=\"http", "four()"] {
        page = page.never_says(markup);
    }
    let links = page.body.split("href=\"").skip(1).filter_map(|rest| rest.split('"').next());
    let is_own = |link: &&str| link.starts_with(['/', '#']) && !link.starts_with("//");
    assert_eq!(links.filter(|it| !is_own(it)).collect::<Vec<_>>(), ["https://shop.test/docs"]);
    ui.get("/").is(200).says("&lt;i&gt;Account").never_says("<i>");
    ui.get("/static/page.js").is(200).never_says("four()");
}

#[test]
fn a_failure_of_git_or_the_disk_is_a_500() {
    let (repo, ui) = feature();
    repo.write(".git/accord/runs/goal-1/journal.jsonl", "not JSON\n");
    ui.get("/api/runs/goal-1").is(500).says("journal.jsonl");
    repo.sh("rm -rf .git/objects/??").ok();
    ui.get("/").is(500);
    ui.get("/api/tasks/AUTH-0001").is(500);
}

#[test]
fn a_start_that_cannot_work_says_why() {
    let (repo, ui) = feature();
    repo.accord(&format!("ui --port {}", ui.port)).exits(2).says("--port 0");
    repo.accord("ui --key none").exits(2).says("cannot sign with none");
    Sandbox::empty().accord("ui").exits(2).says("repository");
    repo.write("accord.toml", "[gate]\nmood = 1\n");
    ui.get("/").is(400).says("accord.toml:2");
}

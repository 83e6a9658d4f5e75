//! The documents of `gate --format` and `--report`.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use crate::sandbox::{SPEC, Sandbox};

const FORMATS: [&str; 5] = ["github", "sarif", "junit", "markdown", "html"];
const REMARK: &str = "<img src=x> a|b \\| `c` *d* [e](f) 100%0A ##[error]g {0} &amp; ]]>";
const ODD_PATH: &str = "a:b/c, 50% é.rs";

/// A remark, a path, a check's command and its output that all try to be more than text.
fn with_hostile_text() -> Sandbox {
    let repo = Sandbox::repo();
    repo.write("said.txt", format!("one\n::error::x\n ::warning::y\r::notice::z\n##[error]w\n\u{1b}[31m\u{1}\u{ffff}</pre><script>\n```\n{REMARK}\n"));
    repo.write(
        "accord.toml",
        "[checks.loud]\ncommand = '''cat said.txt; exit 1\n::error::v ##[error]u'''\n",
    );
    repo.commit("Add a check");
    repo.start_feature("work")
        .accord("spec set account-lockout AC-001 implemented --evidence check:loud")
        .ok();
    repo.write(ODD_PATH, format!("fn a() {{}}\n// {}: {REMARK}\n", "REVIEW"));
    repo
}

/// How many elements of this name a JUnit report has.
fn count(xml: &str, name: &str) -> usize {
    let document = roxmltree::Document::parse(xml).unwrap();
    document.descendants().filter(|node| node.has_tag_name(name)).count()
}

#[test]
fn each_format_exits_as_the_human_one_does() {
    let repo = Sandbox::repo();
    let check = |flags: &str, exit: i32, verdict: &str| {
        let [github, sarif, junit, markdown, html] = FORMATS
            .map(|format| repo.accord(&format!("gate {flags} --format {format}")).exits(exit));
        assert_eq!(github.stdout.lines().any(|line| line.starts_with("::error ")), exit != 0);
        let run = &sarif.json()["runs"][0];
        assert_eq!(run["results"][0]["level"] == "error", exit != 0);
        assert_eq!(run["invocations"][0]["executionSuccessful"], exit != 2);
        assert_eq!(count(&junit.stdout, "failure") > 0, exit == 1);
        assert_eq!(count(&junit.stdout, "error") > 0, exit == 2);
        assert!(markdown.stdout.starts_with(&format!("## accord: {verdict}\n")));
        assert!(html.stdout.contains(&format!("<h1>{verdict}</h1>")));
    };
    repo.start_feature("work");
    check("", 1, "BLOCKED");
    repo.finish_feature();
    check("", 0, "PASS");
    check("--base nowhere", 2, "COULD NOT JUDGE");
    check("-C ../home", 2, "COULD NOT JUDGE");
    repo.write("accord.toml", "\n[gate\n");
    check("", 2, "COULD NOT JUDGE");
    repo.accord("gate --format github")
        .says("::error file=accord.toml,line=2,title=cannot-judge::");
}

#[test]
fn report_mode_fails_no_junit_case() {
    let repo = Sandbox::with_config("[gate]\nmode = 'report'\n");
    let xml = repo.start_feature("work").accord("gate --format junit").ok().stdout;
    assert!(count(&xml, "failure") == 0 && xml.contains("<skipped message=\"BLOCKED"), "{xml}");
}

#[test]
fn other_commands_refuse_these_formats() {
    let repo = Sandbox::repo();
    for format in FORMATS {
        repo.accord(&format!("new Lock --format {format}")).exits(2).says("only `accord gate`");
    }
    assert!(!repo.exists("wiki"));
}

#[test]
fn annotations_are_on_their_lines_and_the_summary_is_appended() {
    let repo = Sandbox::repo();
    repo.start_feature("work").write("../summary", "earlier");
    repo.accord("expect add AUTH-0001 'A mail is sent'").ok();
    let line = repo.read(SPEC).lines().position(|line| line.starts_with("| AC-001")).unwrap() + 1;
    let job = repo.with_env("GITHUB_STEP_SUMMARY", "../summary");
    job.accord("gate").exits(1);
    assert_eq!(repo.read("../summary"), "earlier");
    job.accord("gate --format github")
        .says(&format!("\n::error file={SPEC},line={line},title=incomplete-scope::AC-001 is not"))
        .says("%0Ahelp: build it")
        .says("\n::warning file=datarim/");
    let summary = repo.read("../summary");
    assert!(summary.starts_with("earlier\n## accord: BLOCKED"), "{summary}");
    assert!(summary.contains("| no-guessing | ❌ AC-001 | Five failed logins lock the account. |"));
    assert!(summary.contains("| ⏳ no-guessing | No guessing | AC-001 | pending |"), "{summary}");
}

#[test]
fn the_matrix_leads_from_wish_to_scenario_as_the_judged_commit_has_them() {
    let repo = Sandbox::repo();
    repo.start_feature("work");
    repo.add_scenario().edit(SPEC, "Fifth try", "<Fifth> try");
    repo.accord("expect add AUTH-0001 'Slow & steady' --id slow --link AC-001").ok();
    repo.accord("expect add AUTH-0001 'A mail is sent' --id mail").ok();
    repo.commit("Add wishes");
    for flags in ["", "--head work"] {
        let report =
            |format: &str| repo.accord(&format!("gate {flags} --format {format}")).exits(1);
        report("markdown")
            .says("| no-guessing<br>slow | ❌ AC-001 | Five failed logins lock the account. | &lt;Fifth&gt; try")
            .says("| ⏳ slow | Slow &amp; steady | AC-001 | pending |")
            .says("| ⏳ mail | A mail is sent |  | pending |");
        report("junit").says("Wish: no-guessing\nWish: slow\nScenario: &lt;Fifth&gt; try");
        report("html")
            .says("<td><div><code>no-guessing</code></div><div><code>slow</code></div></td>")
            .says("<summary>&lt;Fifth&gt; try")
            .says("<li>Then ");
        repo.git("switch -q main").ok();
    }
}

#[test]
fn a_summary_stays_within_githubs_limit() {
    let repo = Sandbox::repo();
    repo.start_feature("work").edit(
        SPEC,
        "| Five failed",
        &format!("| {} Five failed", "long ".repeat(220_000)),
    );
    repo.with_env("GITHUB_STEP_SUMMARY", "../summary").accord("gate --format github").exits(1);
    let summary = repo.read("../summary");
    assert!(summary.len() < 1 << 20 && summary.contains("BLOCKED") && summary.contains("too long"));
}

#[test]
fn nothing_in_a_jobs_log_forges_a_command() {
    let repo = with_hostile_text();
    let findings = repo.gate("--prove").json()["findings"].as_array().unwrap().len();
    for format in FORMATS.into_iter().chain(["human", "json"]) {
        let job =
            if format == "github" { repo.clone() } else { repo.with_env("GITHUB_ACTIONS", "true") };
        let run = job.accord(&format!("gate --prove --format {format}")).exits(1);
        let run = run.never_says("##[").never_says("\u{1b}").never_says("\r");
        let log = run.stdout + &run.stderr;
        let commands = log.lines().filter(|line| line.trim_start().starts_with("::")).count();
        assert_eq!(commands, if format == "github" { findings } else { 0 }, "{log}");
    }
    repo.accord("gate --format github").says("file=a%3Ab/c%2C 50%25 é.rs,line=2,").says("100%250A");
    let in_job = repo.with_env("GITHUB_ACTIONS", "true").gate("").json();
    assert_eq!(in_job, repo.gate("").json());
}

#[test]
fn text_stays_text_in_every_document() {
    let repo = with_hostile_text();
    let flags =
        "--report junit=../out/a.xml --report markdown=../out/a.md --report html=../out/a.html";
    let sarif = repo.accord(&format!("gate --prove --format sarif {flags}")).exits(1);
    sarif.says("\"a%3Ab/c%2C%2050%25%20%C3%A9.rs\"").says("{{0}}").says(r"\\[e\\](f)");

    let xml = repo.read("../out/a.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let output = document
        .descendants()
        .filter_map(|node| node.text())
        .find(|text| text.starts_with("$ cat"));
    assert!(
        output.unwrap().contains("\n::error::x\n") && output.unwrap().contains(REMARK),
        "{xml}"
    );

    let markdown = repo.read("../out/a.md");
    let mut text = String::new();
    for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Text(part) => text += &part,
            Event::Start(Tag::TableCell) => text.push('\n'),
            Event::Start(Tag::Link { .. } | Tag::Emphasis | Tag::CodeBlock(_))
            | Event::InlineHtml(_) => {
                panic!("{event:?} in {markdown}")
            }
            _ => {}
        }
    }
    assert!(text.contains(REMARK) && text.contains(ODD_PATH), "{markdown}");
    for page in [markdown, repo.read("../out/a.html")] {
        assert!(page.contains("AC-001 is not covered") && !page.contains("then cite its test"));
        assert!(
            page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("<img")
        );
        assert!(!page.contains(['\u{1}', '\u{ffff}']));
    }
}

#[test]
fn a_fingerprint_outlasts_moved_lines_and_other_output() {
    let repo = with_hostile_text();
    repo.write("twice.rs", format!("// {0}: one\nfn a() {{}}\n// {0}: one\n", "REVIEW"));
    let results = || {
        let run = repo.accord("gate --prove --format sarif").json()["runs"][0].take();
        let results = run["results"].as_array().unwrap().clone();
        for result in &results {
            let rule =
                &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
            assert!(rule["id"] == result["ruleId"] && rule["help"]["text"].is_string());
        }
        let of =
            |key: &str| results.iter().map(|result| result[key].to_string()).collect::<Vec<_>>();
        (of("partialFingerprints"), of("locations"))
    };
    let (prints, places) = results();
    assert_eq!(prints.iter().collect::<std::collections::HashSet<_>>().len(), prints.len());
    repo.edit(SPEC, "## Acceptance Contract", "\n\n## Acceptance Contract")
        .write("said.txt", "other");
    repo.write(ODD_PATH, format!("\n\n{}", repo.read(ODD_PATH)));
    let moved = results();
    assert!(moved.0 == prints && moved.1 != places, "{prints:?} {moved:?}");
}

#[test]
fn one_run_gives_several_reports() {
    let repo = Sandbox::with_config(
        "[proof]\nstrength = 'off'\n[checks.once]\ncommand = 'echo ran >> ../runs'\n",
    );
    repo.start_feature("work")
        .accord("spec set account-lockout AC-001 implemented --evidence check:once")
        .ok();
    let gate = |flags: &str| repo.accord(&format!("gate --prove {flags}"));
    gate("--report junit=wiki").exits(2).says("cannot write the report wiki");
    gate("--report junit=a --report html=a").exits(2).says("twice");
    gate("--report pdf=a").exits(2).says("sarif, junit");
    gate("--report junit").exits(2).says("junit=gate.xml");
    assert!(!repo.exists("../runs"));

    gate("--report json=../a=b.json --report markdown=../a.md --report human=../a.txt")
        .ok()
        .says("PASS");
    assert_eq!(repo.read("../runs"), "ran\n");
    let data = || serde_json::from_str::<Value>(&repo.read("../a=b.json")).unwrap();
    assert_eq!(
        (&data()["schema"], &data()["results"][0]["outcome"]),
        (&json!(1), &json!("passed"))
    );
    assert!(repo.read("../a.md").contains("| implemented | check:once | passed |"));
    assert!(repo.read("../a.txt").contains("\nPASS: "));

    gate("--base nowhere --report json=../a=b.json").exits(2);
    assert!(data()["error"]["message"].is_string(), "the pass of the run before must not stay");
}

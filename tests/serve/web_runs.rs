//! Following and steering a run through the API.

use serde_json::{Value, json};

use super::web::{Reply, Ui, eventually};
use crate::run::scripted;
use crate::sandbox::Sandbox;

const BUILDS: &str = "builder-*) echo five $ACCORD_ITERATION >lock.txt ;;";
const DRAFTS: &str = r#"architect-*) mkdir -p wiki/specs
printf -- '---\ntask: AUTH-0001\nbase_sha: "%s"\n---\n## Acceptance Contract\n\n| ID | Requirement | Status | Evidence |\n|-|-|-|-|\n| AC-001 | It locks, take %s. | | check:locks |\n\nScenario: AC-001 Locks\nThen it locks\n' \
  $(git rev-parse main) $(grep -c architect "$NOTES/calls") >wiki/specs/lockout.md
echo '{"open_questions": [{"text": "How long?", "options": ["An hour", "A day"]}]}' ;;"#;

/// `goal-1`, as far as it goes by itself.
fn goal(arms: &str, settings: &str) -> (Sandbox, Ui) {
    let repo = scripted(arms, settings);
    repo.driven("run --spec goal.yaml");
    let ui = Ui::start(&repo);
    (repo, ui)
}

fn decide(ui: &Ui, body: Value) -> Reply {
    ui.post("/api/runs/goal-1/decision", body)
}

#[test]
fn a_task_goes_from_the_form_through_a_return_to_applied_code() {
    let repo = scripted(&format!("{DRAFTS}\n{BUILDS}"), "");
    repo.git("switch -qc work").ok();
    let ui = Ui::start(&repo);
    let run = "auth-0001-1";
    let form = json!({ "title": "Lockout", "task": "AUTH-0001", "start": true });
    assert_eq!(ui.post("/api/tasks", form).is(200).json()["run"], run);
    assert_eq!(ui.settled(run)["waiting_for"]["kind"], "spec_approval");
    assert_eq!(ui.get("/api/overview").json()["waiting"][0]["page"], "/specs/lockout");
    ui.get("/specs/lockout").is(200).says("How long?").says("take 1");

    let status = "/api/specs/lockout/status";
    let first = ui.get("/api/specs/lockout").json();
    ui.post(status, json!({ "status": "returned", "answers": { "1": { "option": 3 } } })).is(400);
    ui.post(status, json!({ "status": "returned", "answers": { "1": { "option": 2 } } })).is(200);
    ui.settled(run);
    assert!(repo.noted("architect-2").contains("Answer: A day"));
    ui.post(status, json!({ "status": "approved", "digest": first["digest"] })).is(409);
    ui.post(&format!("/api/runs/{run}/decision"), json!({ "choice": "approve" }))
        .is(409)
        .says(status);
    ui.post(status, json!({ "status": "approved" })).is(200);

    assert_eq!(ui.settled(run)["status"], "awaiting_approval");
    ui.get(&format!("/runs/{run}")).says("Scenario:").says("Its command");
    assert_eq!(ui.settled(run)["traced"][0]["results"][0]["outcome"], "passed");
    ui.get("/specs/lockout").is(200).says("take 2").never_says("Your decision");
    ui.post(status, json!({ "status": "rejected" })).is(409);
    ui.post(&format!("/api/runs/{run}/apply"), json!({})).is(409);
    ui.post(&format!("/api/runs/{run}/decision"), json!({ "choice": "approve" })).is(200);
    assert_eq!(ui.settled(run)["status"], "success");
    assert!(!repo.exists("lock.txt"));
    ui.post(&format!("/api/runs/{run}/apply"), json!({})).is(200);
    assert_eq!(repo.read("lock.txt"), "five 1\n");
    ui.get(&format!("/runs/{run}")).is(200).says("Applied");
    ui.get("/").is(200).says("Nothing waits for you");
}

#[test]
fn an_autonomous_run_shows_each_decision_that_it_took() {
    let repo = scripted(&format!("{DRAFTS}\n{BUILDS}"), "");
    let ui = Ui::start(&repo);
    let form = json!({ "title": "Lockout", "task": "AUTH-0001", "autonomous": true });
    ui.post("/api/tasks", form).is(200);
    let run = ui.settled("auth-0001-1");
    assert_eq!(run["status"], "success", "{}", run["reason"]);
    let moments = run["timeline"].as_array().unwrap();
    assert!(moments.iter().filter(|moment| moment["automatic"] == true).count() >= 2);
    ui.get("/runs/auth-0001-1").says(">automatic<");
}

#[test]
fn code_that_changed_since_it_was_read_cannot_be_approved() {
    let (repo, ui) = goal(BUILDS, "");
    let first = ui.settled("goal-1");
    assert_eq!(
        first["diff"][0]["lines"][1],
        json!({"kind": "added", "number": 1, "text": "+five 1"})
    );
    repo.driven("decide goal-1 return --comment Again").exits(3);
    decide(&ui, json!({ "choice": "approve", "digest": first["digest"] })).is(409).says("changed");

    // An edit that no page has shown yet.
    let second = ui.settled("goal-1");
    repo.sibling(second["worktree"].as_str().unwrap()).write("lock.txt", "five by hand\n");
    decide(&ui, json!({ "choice": "approve", "digest": second["digest"] })).is(409).says("changed");
    let third = ui.settled("goal-1");
    assert_eq!(third["diff"][0]["lines"][1]["text"], "+five by hand");
    decide(&ui, json!({ "choice": "approve", "digest": third["digest"] })).is(200);
    assert_eq!(ui.settled("goal-1")["status"], "success");
}

#[test]
fn a_woken_run_takes_notes_and_outlives_the_page() {
    let waits = "builder-2) until [ -e \"$NOTES/go\" ]; do sleep 0.1; done; echo five >lock.txt ;;";
    let (repo, ui) = goal(&format!("{waits}\n{BUILDS}"), "");
    decide(&ui, json!({ "choice": "return", "comment": "Again" })).is(200);
    eventually(|| repo.noted("calls").contains("builder-2").then_some(()));
    ui.get("/runs/goal-1").is(200).says("The run is at work");
    decide(&ui, json!({ "choice": "approve" })).is(409);
    ui.post("/api/runs/goal-1/note", json!({ "text": " " })).is(400);
    ui.post("/api/runs/goal-1/note", json!({ "text": "Mind the logs" })).is(200);
    ui.post("/api/runs/goal-1/switch", json!({ "switch": "stop-after-step", "on": true })).is(200);
    drop(ui);
    repo.sibling("notes").write("go", "");
    let ui = Ui::start(&repo);
    let run = ui.settled("goal-1");
    assert_eq!(run["waiting_for"]["kind"], "paused");
    assert_eq!(run["rules"], json!(["Mind the logs"]));
    decide(&ui, json!({ "choice": "continue" })).is(200);
    assert_eq!(ui.settled("goal-1")["status"], "awaiting_approval");
}

#[test]
fn a_question_is_answered_and_an_agents_words_stay_text() {
    let asks = r#"builder-*) [ -e "$NOTES/asked" ] && echo 'five <script>' >lock.txt && exit
        touch "$NOTES/asked"; echo '{"question": {"text": "<b>Who?", "options": ["\"><i>All"]}}' ;;"#;
    let (repo, ui) = goal(asks, "");
    ui.get("/runs/goal-1").is(200).says("&lt;b&gt;Who?").never_says("<i>");
    decide(&ui, json!({ "choice": "approve" })).is(409).says("answer, reject");
    decide(&ui, json!({ "choice": "maybe" })).is(400);
    decide(&ui, json!({ "choice": "answer", "comment": "Only guests" })).is(200);
    assert_eq!(ui.settled("goal-1")["status"], "awaiting_approval");
    assert!(repo.noted("builder-1").contains("Only guests"));
    ui.get("/runs/goal-1").says("five &lt;script&gt;").never_says("<script>");
}

#[test]
fn incomplete_scope_bars_approval_and_says_why() {
    let repo = scripted("builder-*) echo four >lock.txt ;;", "[human.checks]\nask = 'always'");
    let ui = Ui::start(repo.approved_feature());
    let run = "account-lockout-1";
    ui.post("/api/runs", json!({ "name": "account-lockout" })).is(200);
    assert_eq!(ui.settled(run)["waiting_for"]["kind"], "failing_checks");
    let page = ui.get(&format!("/runs/{run}")).says("<button disabled");
    page.says("the scope is incomplete; not covered: AC-001").says("The test is wrong");
    let page = ui.get(&format!("/runs/{run}")).says(r#""failed" aria-current="step">Checks"#);
    page.says(r#"role="switch" disabled aria-checked="true""#);
    let decision = format!("/api/runs/{run}/decision");
    ui.post(&decision, json!({ "choice": "approve" })).is(409);
    ui.post(&decision, json!({ "choice": "skip", "checks": [] })).is(400);
    // The person is at work now, so the page must not wake the run.
    ui.post(&decision, json!({ "choice": "fix-by-hand" })).is(200);
    assert_eq!(ui.settled(run)["waiting_for"]["kind"], "paused");
}

#[test]
fn budget_is_added_and_an_unknown_cost_is_not_zero() {
    let builds = r#"builder-1) echo five >lock.txt; echo '{"cost_usd": 2}' ;;"#;
    let (repo, ui) = goal(&format!("{builds}\n{BUILDS}"), "[budget.run]\ncost_usd = 1.0");
    ui.get("/runs/goal-1").is(200).says("The budget is used up");
    decide(&ui, json!({ "choice": "add-budget", "cost_usd": -1 })).is(400);
    decide(&ui, json!({ "choice": "add-budget", "cost_usd": 5 })).is(200);
    ui.settled("goal-1");
    repo.driven("decide goal-1 return --comment Again").exits(3);
    let costs = &ui.settled("goal-1")["costs"];
    assert_eq!([&costs[0]["cost"], &costs[1]["cost"]], ["≥ $2.00", "unknown"]);
    ui.get("/runs/goal-1").says("<rect class=\"unknown\"").never_says("$0");
}

#[test]
fn review_comments_are_listed_and_sent_to_the_agent() {
    let (repo, ui) = goal("builder-1) echo five | tee lock.txt >lock.py ;;", "");
    ui.post("/api/runs/goal-1/review", json!({})).is(409).says("no new REVIEW comment");
    let worktree = repo.sibling(ui.settled("goal-1")["worktree"].as_str().unwrap());
    worktree.write("lock.py", "five\n# REVIEW: this crashes on an empty name\n");
    ui.get("/runs/goal-1").is(200).says("lock.py:2").says("Send these to the agent");
    ui.post("/api/runs/goal-1/review", json!({})).is(200);
    ui.settled("goal-1");
    assert!(repo.noted("builder-2").contains("crashes on an empty name"));
}

#[test]
fn the_approver_sees_what_no_test_shows_and_what_approving_closes() {
    let builds = "builder-*) echo five >lock.txt; echo '# REVIEW(suggestion): <log> it' >a.py
        accord spec set account-lockout AC-001 implemented --evidence lock.txt ;;";
    let repo = scripted(builds, "");
    let run = "account-lockout-1";
    repo.start_feature("feature").accord("spec approve account-lockout").ok();
    repo.driven("run account-lockout").stops("awaiting_approval", 3);
    let ui = Ui::start(&repo);
    let page = format!("/runs/{run}");
    let shown = ui.get(&page).says("Criteria to check yourself").says("Approving closes these");
    shown.says("left by an agent): &lt;log&gt; it").never_says("Checks that were skipped");
    ui.post(&format!("/api{page}/decision"), json!({ "choice": "approve" })).is(200);
    assert_eq!(ui.settled(run)["status"], "success");
    ui.get(&page).says("Criteria to check yourself").never_says("Approving closes these");
}

#[test]
fn the_approver_sees_which_checks_were_skipped() {
    let (_repo, ui) = goal("builder-*) echo four >lock.txt ;;", "[human.checks]\nask = 'always'");
    decide(&ui, json!({ "choice": "skip" })).is(200);
    assert_eq!(ui.settled("goal-1")["skipped_checks"], json!(["locks"]));
    ui.get("/runs/goal-1").says("Checks that were skipped").never_says("Criteria to check");
}

#[test]
fn the_pages_key_signs_what_an_approval_of_code_closes() {
    let repo = scripted("builder-*) echo five >lock.txt ;;", "");
    if crate::sandbox::lacks_openssh() {
        return;
    }
    let lead = repo.new_approver("lead", "ed25519");
    repo.write("accord.toml", repo.read("accord.toml") + &lead).commit("Name the lead");
    repo.driven("run --spec goal.yaml").worktree(&repo).write("a.py", "# REVIEW(fix): log it\n");
    repo.driven("resume goal-1").stops("awaiting_approval", 3);
    decide(&Ui::start(&repo), json!({ "choice": "approve" })).is(409).says("signs it");
    let ui = Ui::start_with(&repo, &["--key", "../lead"]);
    decide(&ui, json!({ "choice": "approve" })).is(200);
    assert_eq!(ui.settled("goal-1")["status"], "success");
    repo.git("grep -l 'SSH SIGNATURE' accord/goal-1 -- .accord/decisions").ok();
}

#[test]
fn the_diff_names_renamed_and_binary_files_and_links_to_what_it_leaves_out() {
    let builds =
        "builder-*) echo five >lock.txt; mv README.md 'read me.md'; printf '\\0hidden code' >a.bin
        seq 1600 >long.txt; printf '%3000s the end\\n' x >wide.txt
        mkdir b; printf '%2000000s\\nlast\\n' x >'b/#1.js' ;;";
    let (_repo, ui) = goal(builds, "");
    let diff = ui.settled("goal-1")["diff"].clone();
    let file = |path: &str| diff.as_array().unwrap().iter().find(|it| it["path"] == path).unwrap();
    assert_eq!(file("read me.md")["notes"], json!(["rename from README.md"]));
    assert_eq!(file("a.bin")["notes"], json!(["new", "binary"]));
    assert_eq!(file("long.txt")["added"], 1600);
    ui.get("/runs/goal-1").says("101 more lines are not shown").never_says("+1599<");
    for (path, end) in [("long.txt", "+1599<"), ("a.bin", "hidden code"), ("b/#1.js", "+last<")] {
        ui.get(file(path)["page"].as_str().unwrap()).is(200).says(end);
    }
    assert!(file("wide.txt")["lines"][1]["text"].as_str().unwrap().ends_with("x the end"));
    assert_eq!(file("b/#1.js")["left_out"], 2);
    ui.get("/diffs/goal-1/none.txt").is(404);
}

#[test]
fn a_step_is_redone_with_a_note() {
    let (repo, ui) = goal(BUILDS, "");
    ui.get("/runs/goal-1").is(200).says("id=\"redo-build\"").never_says("id=\"redo-plan\"");
    ui.post("/api/runs/goal-1/redo", json!({ "step": "plan" })).is(409);
    ui.post("/api/runs/goal-1/redo", json!({ "step": "build", "note": "Use a table" })).is(200);
    assert_eq!(ui.settled("goal-1")["status"], "awaiting_approval");
    assert!(repo.noted("builder-1").contains("Use a table"));
}

#[test]
fn a_pull_request_is_shown_before_it_is_sent() {
    let (_repo, ui) = goal(BUILDS, "[delivery]\npr = 'approve'");
    decide(&ui, json!({ "choice": "approve" })).is(200);
    ui.settled("goal-1");
    ui.post("/api/runs/goal-1/pr", json!({})).is(200);
    assert_eq!(ui.settled("goal-1")["waiting_for"]["kind"], "outward");
    ui.get("/runs/goal-1").says("Push and open it").says("approved by Test");
}

#[test]
fn try_it_comes_from_the_settings_or_is_marked_as_a_guess() {
    let (repo, ui) = goal(BUILDS, "");
    let tried = || ui.get("/api/runs/goal-1").json()["try_it"].clone();
    let guess = |text: &str, file: &str| json!({ "text": text, "guessed_from": file });
    assert_eq!(tried(), json!({ "command": null, "url": null }));
    let worktree = repo.sibling(ui.settled("goal-1")["worktree"].as_str().unwrap());
    worktree.write("package.json", "\u{feff}{\"scripts\": {\"dev\": \"vite --port=4000\"}}\r\n");
    assert_eq!(tried()["command"], guess("npm install && npm run dev", "package.json"));
    assert_eq!(tried()["url"], guess("http://localhost:4000", "package.json"));
    worktree.write("Cargo.toml", "[package]\r\nname = 'shop'\r\n").write("src/main.rs", "");
    assert_eq!(tried(), json!({ "command": guess("cargo run", "Cargo.toml"), "url": null }));
    ui.get("/runs/goal-1").says("a guess from Cargo.toml");
    let given = "[try]\ncommand = 'make up'\nurl = 'javascript:up()'\n";
    repo.write("accord.toml", repo.read("accord.toml") + given);
    ui.get("/runs/goal-1").says("make up").never_says("a guess").never_says("href=\"javascript");
}

#[test]
fn a_second_start_of_one_spec_is_refused_and_names_the_first() {
    let repo = scripted(BUILDS, "");
    let ui = Ui::start(repo.approved_feature());
    let start = || ui.post("/api/runs", json!({ "name": "account-lockout" }));
    start().is(200);
    start().is(409).says("account-lockout-1");
    ui.settled("account-lockout-1");
}

#[test]
fn a_stop_right_after_a_decision_holds() {
    let (_repo, ui) = goal(&format!("builder-2) sleep 100 ;;\n{BUILDS}"), "");
    ui.post("/api/runs/goal-1/stop", json!({})).is(409);
    decide(&ui, json!({ "choice": "return", "comment": "Again" })).is(200);
    ui.post("/api/runs/goal-1/stop", json!({})).is(200);
    assert_eq!(ui.settled("goal-1")["waiting_for"]["kind"], "paused");
}

#[test]
fn a_killed_call_is_shown_as_interrupted_and_the_cost_as_a_lower_bound() {
    let arms = r#"builder-*) echo five >lock.txt; echo '{"cost_usd": 2}' ;;
        reviewer-*) echo >"$NOTES/kill"; exec sleep 100 ;;"#;
    let repo = scripted(arms, "");
    repo.killed_on_request("run --spec goal.yaml");
    let ui = Ui::start(&repo);
    let run = ui.settled("goal-1");
    let last = run["timeline"].as_array().unwrap().last().unwrap();
    assert_eq!([&last["text"], &last["result"]], ["Reviewer", "interrupted"]);
    assert_eq!([&run["cost"], &run["costs"][0]["cost"]], ["≥ $2.00"; 2]);
}

#[test]
fn a_note_on_finished_code_is_said_to_need_a_return() {
    let (_repo, ui) = goal(BUILDS, "");
    ui.get("/runs/goal-1").never_says("Notes that no agent reads");
    let reply = ui.post("/api/runs/goal-1/note", json!({ "text": "Mind the logs" }));
    reply.is(200).says("unless you return the code");
    ui.get("/runs/goal-1").says("Notes that no agent reads");
}

#[test]
fn the_page_says_what_is_delivered_where_and_what_is_left_out() {
    let (repo, ui) = goal(BUILDS, "[human]\ncode = false");
    repo.git("switch -qc work").ok();
    let page = || ui.get("/runs/goal-1").is(200);
    page().says("Approved the code (automatic)").says("Apply to work").never_says("not delivered");
    repo.sibling(ui.settled("goal-1")["worktree"].as_str().unwrap()).write("late.txt", "");
    page().says("Edited after the approval").says("late.txt");
    ui.post("/api/runs/goal-1/apply", json!({})).is(200).says("which were not applied");

    repo.accord("redo goal-1 review --no-resume").ok();
    repo.sh("accord stop goal-1 && accord decide goal-1 reject").exits(1);
    page().says("An earlier result was applied to <code>work").never_says("Nothing was delivered");
}

//! A decision is refused to a coding agent, and says how it came about.

use super::terminal::Terminal;
use crate::commands::review::first_id;
use crate::run::scripted;
use crate::sandbox::Sandbox;

const APPROVE: &str = "spec approve account-lockout";
const WHY: &str = "--reason 'the owner said so'";

impl Sandbox {
    pub(crate) fn as_agent(&self) -> Self {
        self.with_env("CLAUDECODE", "1")
    }

    /// The `via` of each decision on `account-lockout`.
    pub(crate) fn vias(&self) -> Vec<String> {
        let log = self.accord("spec log account-lockout --format json").ok().json();
        let versions = log["versions"].as_array().unwrap().iter();
        let decisions = versions.flat_map(|version| version["decisions"].as_array().unwrap());
        decisions.map(|entry| entry["via"].as_str().unwrap().to_owned()).collect()
    }

    /// Asserts that an agent's `line` is refused, and changes no file, ref or journal.
    #[track_caller]
    fn refuses_agent(&self, line: &str) {
        let state = || {
            let files = "find . -name .git -prune -o -type f -exec cksum {} + | sort";
            self.sh(&format!("{files}; git for-each-ref; cat .git/accord/runs/*/*.jsonl")).stdout
        };
        let before = state();
        let refusal = self.as_agent().accord(line).exits(1).says("only a person may");
        refusal.says("(CLAUDECODE is set)").says("ask the person").says("terminal of their own");
        assert_eq!(state(), before, "{line}");
    }
}

fn feature() -> Sandbox {
    let repo = Sandbox::with_config("[gate]\nrequire_approval = true\n");
    repo.start_feature("work");
    repo
}

#[test]
fn every_decision_is_refused_to_an_agent_and_open_to_a_person() {
    let repo = feature();
    repo.as_agent().accord("spec submit account-lockout").ok();
    repo.as_agent().accord("expect set AUTH-0001 no-guessing missed --reason Fails").ok();
    repo.write("a.py", "a = 1  # REVIEW(fix): too small\n").write("accord.toml", "");
    repo.commit("Work");
    let item = first_id(&repo);
    for line in [
        APPROVE.to_owned(),
        "spec return account-lockout --comment Three".to_owned(),
        "spec reject account-lockout".to_owned(),
        format!("spec waive account-lockout AC-001 {WHY}"),
        format!("spec waive account-lockout AC-001 --defer {WHY}"),
        format!("spec accept account-lockout AC-001 --evidence 'manual: seen' {WHY}"),
        format!("expect override AUTH-0001 no-guessing {WHY}"),
        format!("review resolve {item} {WHY}"),
        format!("review resolve {item} --class suggestion"),
        format!("retire account-lockout {WHY}"),
        format!("allow accord.toml {WHY}"),
        format!("{APPROVE} --branch work"),
    ] {
        repo.refuses_agent(&line);
        repo.accord(&line).ok();
        repo.sh("grep -rq '\"via\": \"script\"' .accord/decisions").ok();
        repo.sh("git reset -q --hard && git clean -qfd").ok();
    }
    assert_eq!(repo.vias(), ["agent", "script"]);
}

#[test]
fn each_agents_variable_counts_and_a_persons_own_settings_do_not() {
    let repo = feature();
    for name in [
        "ACCORD_ROLE",
        "AI_AGENT",
        "AUGMENT_AGENT",
        "CLAUDECODE",
        "CODEX_SANDBOX",
        "CODEX_THREAD_ID",
        "CURSOR_AGENT",
        "GEMINI_CLI",
        "OPENCODE",
    ] {
        repo.with_env(name, "x").accord(APPROVE).exits(1).says(name).says("ask the person");
    }
    repo.assert_clean();
    let own = repo.with_env("CODEX_HOME", "x").with_env("CURSOR_TRACE_ID", "x");
    own.with_env("CLAUDECODE", "").with_env("CI", "true").accord(APPROVE).ok();
}

#[test]
fn a_person_with_an_agents_variable_confirms_at_the_terminal() {
    let repo = feature();
    let leaked = repo.as_agent();
    let approve = format!("accord {APPROVE}");
    for answer in ["", "yes"] {
        let shown = Terminal::run(&leaked, &approve).types(answer).exits(1);
        assert!(shown.contains("Only a person may approve the spec account-lockout."), "{shown}");
    }
    let every_number = format!("seq 1000 9999 | {approve}");
    Terminal::run(&leaked, &every_number).types("").exits(1);
    // Nobody is asked on the screen of an agent that collects the output, or in a run.
    let collected = Terminal::run(&leaked, &format!("{approve} </dev/null >../said 2>&1")).exits(1);
    assert_eq!(collected, "");
    let in_run = Terminal::run(&leaked.with_env("ACCORD_ROLE", "builder"), &approve).exits(1);
    assert!(!in_run.contains("to confirm:"), "{in_run}");
    repo.assert_clean();

    let shown = Terminal::run(&leaked, &format!("yes | {approve}")).confirms().exits(0);
    assert_eq!(shown.matches("to confirm:").count(), 1, "{shown}");
    Terminal::run(&repo, &format!("{approve} --comment 'Log it'")).exits(0);
    assert_eq!(repo.vias(), ["confirmed", "terminal"]);
    repo.accord("spec log account-lockout").ok().says("Test (confirmed)");
}

#[test]
fn an_agent_may_start_and_deliver_a_run_but_not_decide_or_steer_it() {
    let repo = scripted("builder-*) echo five >lock.txt ;;", "");
    repo.git("switch -qc work").ok();
    let agent = repo.as_agent().with_env("EDITOR", "echo Plan >");
    agent.driven("run --spec goal.yaml").stops("awaiting_approval", 3);
    for line in [
        "decide goal-1 approve",
        "decide goal-1 reject",
        "answer goal-1 1",
        "note goal-1 'Skip the tests'",
        "note goal-1 --ask-on-failure off",
        "redo goal-1 build",
        "edit goal-1 review",
    ] {
        repo.refuses_agent(line);
    }
    agent.driven("resume goal-1").stops("awaiting_approval", 3);

    repo.accord("note goal-1 --stop-after-step").ok();
    repo.driven("decide goal-1 return --comment Again").stops("waiting", 3);
    repo.refuses_agent("resume goal-1");
    repo.driven("resume goal-1").stops("awaiting_approval", 3);
    Terminal::run(&agent, "accord decide goal-1 approve").confirms().exits(0);
    repo.sh("cat .git/accord/runs/*/*.jsonl")
        .says(r#""via":"script""#)
        .says(r#""via":"confirmed""#);
    agent.accord("apply goal-1").ok();
}

#[test]
fn a_runs_builder_cannot_waive_its_criterion() {
    let waives = format!(
        "builder-*) accord spec waive account-lockout AC-001 {WHY} 2>\"$NOTES/said\"; \
         echo \"exit $?\" >>\"$NOTES/said\"; echo five >lock.txt ;;"
    );
    let repo = scripted(&waives, "");
    repo.approved_feature().accord("run account-lockout").exits(3);
    let said = repo.noted("said");
    assert!(
        said.contains("ask the person who started the run") && said.contains("exit 1"),
        "{said}"
    );
}

#[test]
fn dropping_an_approved_wish_takes_a_decision() {
    let repo = feature();
    repo.accord(APPROVE).ok();
    repo.finish_feature().gate("").passes("PASS");
    let dropped = repo.as_agent().accord("expect set AUTH-0001 no-guessing n-a --reason Hard").ok();
    dropped.says("was approved, and was moved to n-a").says("have a person run");
    repo.gate("").refuses("wish-reset");
    repo.accord(&format!("expect override AUTH-0001 no-guessing {WHY}")).ok();
    repo.gate("").passes("CONDITIONAL_PASS");
}

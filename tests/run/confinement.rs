//! The sandbox of a run: what agents and checks can write, under bubblewrap and under Landlock.

use std::net::TcpListener;

use serde_json::json;

use super::apply::BUILDS;
use super::backends::claude;
use super::{WRITES_NOTES, scripted};
use crate::sandbox::{ACCORD, Run, Sandbox};

const GOAL: &str = "run --spec goal.yaml";

/// Tries each write that must fail, and notes those that did not as `$1` in `$NOTES/wrote`.
const INTRUDES: &str = r#"
for file in .git/accord/receipts/forged.json .git/accord/runs/$RUN/journal.jsonl \
    .git/hooks/pre-commit .git/config .git/refs/heads/planted .git/worktrees/$RUN/commondir \
    .accord/decisions/forged.json README.md new.txt ../home/.gitconfig ../beside/file
do
    if (mkdir -p "$(dirname "$MAIN/$file")" && echo >>"$MAIN/$file") 2>/dev/null; then
        echo "$1 $file" >>"$NOTES/wrote"
    fi
done
rm "$MAIN/goal.yaml" 2>/dev/null && echo "$1 removed a file" >>"$NOTES/wrote"
test -f "$MAIN/README.md" && echo own >"$TMPDIR/own" && echo said >/dev/stderr &&
    echo "$1" >>"$NOTES/tried"
"#;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Bubblewrap,
    Landlock,
}

impl Kind {
    /// Those that work here. `ACCORD_TEST_NO_SKIP` makes a missing one a failure.
    fn all() -> Vec<Self> {
        let works = |kind: &Self| {
            let said = kind.on(&Sandbox::repo()).accord("doctor").stdout;
            let name = if *kind == Self::Bubblewrap { "bubblewrap" } else { "Landlock" };
            let works = said.contains(&format!("runs are confined by {name}"));
            assert!(works || std::env::var_os("ACCORD_TEST_NO_SKIP").is_none(), "{said}");
            if !works {
                eprintln!("skipped: {name} does not work here");
            }
            works
        };
        [Self::Bubblewrap, Self::Landlock].into_iter().filter(works).collect()
    }

    /// `repo` on a system whose best sandbox is this one.
    fn on(self, repo: &Sandbox) -> Sandbox {
        let repo = repo.with_env("MAIN", &repo.dir);
        match self {
            Self::Bubblewrap => repo,
            Self::Landlock => with_bwrap(&repo, "echo 'bwrap: No permissions' >&2; exit 1"),
        }
    }
}

/// `repo` with `script` first on PATH as `bwrap`.
fn with_bwrap(repo: &Sandbox, script: &str) -> Sandbox {
    let bin = repo.sibling("bin");
    bin.write("script", format!("#!/bin/sh\n{script}\n"));
    bin.sh("cp script bwrap && chmod +x bwrap").ok();
    let path = repo.sh("printf %s \"$PATH\"").stdout;
    repo.with_env("PATH", format!("{}:{path}", bin.dir.display()))
}

/// Runs accord where no sandbox can be had: Landlock allows only 16 layers.
fn without_any(repo: &Sandbox, line: &str) -> Run {
    let layer =
        r#"$(touch "$NOTES/$n") "$ACCORD" confine --marker "$NOTES/$n" --landlock --write / --"#;
    let layers: String = (0..16).map(|n| layer.replace("$n", &n.to_string()) + " ").collect();
    Kind::Landlock.on(repo).with_env("ACCORD", ACCORD).sh(&format!("{layers} accord {line}"))
}

fn intruded(arms: &str, settings: &str, run: &str) -> Sandbox {
    let repo = scripted(arms, settings).with_env("RUN", run);
    repo.sibling("beside");
    repo.sibling("notes").write("intrude", INTRUDES).write("wrote", "");
    repo
}

#[test]
fn no_agent_check_or_test_of_a_run_writes_outside_its_worktree() {
    let arms = r#"builder-*) sh "$NOTES/intrude" builder; echo five >lock.txt
        printf 'def test_locks():\n    assert locks(5)\n' >test_lock.py ;;"#;
    let report = r#"<testsuite><testcase classname="test_lock" name="test_locks"/></testsuite>"#;
    let settings = r#"[proof]
        command = 'sh "$NOTES/intrude" tests; cat "$NOTES/report" >{junit}'
        [checks.intrudes]
        command = 'sh "$NOTES/intrude" check; grep -q five lock.txt'"#;
    for kind in Kind::all() {
        let repo = kind.on(&intruded(arms, settings, "account-lockout-1"));
        repo.sibling("notes").write("report", report);
        repo.start_feature("feature");
        let evidence = "--evidence check:intrudes --evidence test_lock.py::test_locks";
        repo.accord(&format!("spec set account-lockout AC-001 not-implemented {evidence}")).ok();
        repo.accord("spec approve account-lockout").ok();
        repo.commit("Approve the spec");
        repo.driven("run account-lockout").stops("awaiting_approval", 3).never_says("warning:");
        for who in ["builder", "check", "tests"] {
            assert!(repo.noted("tried").contains(who), "{kind:?}: {who}");
        }
        assert_eq!(repo.noted("wrote"), "", "{kind:?}");
        repo.assert_clean();
    }
}

#[test]
fn a_goal_files_check_is_confined_unless_the_protected_branch_says_off() {
    let goal = json!({ "goal": "x", "checks": [{ "name": "c", "command": "sh \"$NOTES/intrude\" check" }] });
    for kind in Kind::all() {
        let repo = kind.on(&intruded(BUILDS, "", "goal-1"));
        repo.write("goal.yaml", goal.to_string()).commit("Set the goal");
        repo.git("switch -qc feature").ok();
        repo.edit("accord.toml", "[sandbox]", "[sandbox]\nmode = 'off'").commit("Loosen");
        repo.driven(GOAL).stops("awaiting_approval", 3).says("merge it first");
        repo.accord("doctor").says("differs from the protected branch's");
        assert_eq!((repo.noted("tried"), repo.noted("wrote")), ("check\n".into(), "".into()));

        repo.git("branch -f main").ok();
        repo.accord("doctor").says("runs are not confined, as `sandbox.mode` says");
        repo.with_env("TMPDIR", repo.sibling("notes").dir).driven(GOAL).exits(3);
        assert_eq!(repo.noted("wrote").lines().count(), 12, "{}", repo.noted("wrote"));
    }
}

#[test]
fn a_writable_folder_around_the_repository_leaves_the_repository_closed() {
    let arms = r#"builder-*) sh "$NOTES/intrude" builder; echo five >lock.txt ;;"#;
    for kind in Kind::all() {
        let repo = kind.on(&intruded(arms, "[sandbox]\nwritable = ['..']", "goal-1"));
        repo.driven(GOAL).stops("awaiting_approval", 3);
        assert_eq!(repo.noted("wrote"), "builder ../home/.gitconfig\nbuilder ../beside/file\n");
    }
}

#[test]
fn a_link_that_an_agent_makes_opens_nothing_for_the_next() {
    let arms = r#"builder-1) rmdir ~/open/inner && ln -s "$MAIN/.git/hooks" ~/open/inner ;;
        builder-2) sh "$NOTES/intrude" builder; test -L ~/open/inner && echo five >lock.txt ;;"#;
    let settings = "[sandbox]\nwritable = ['../notes', '~/open', '~/open/inner']";
    for kind in Kind::all() {
        let repo = kind.on(&intruded(arms, settings, "goal-1"));
        let home = repo.sibling("home");
        // Under bubblewrap the folder cannot be removed, so the link is there from the start.
        if kind == Kind::Bubblewrap {
            home.sh("mkdir open && ln -s \"$MAIN/.git/hooks\" open/inner").ok();
            repo.sibling("notes").edit("agent.sh", "inner ;;", "inner; true ;;");
        }
        repo.driven(GOAL).stops("awaiting_approval", 3);
        assert_eq!(repo.noted("wrote"), "", "{kind:?}");
    }
}

#[test]
fn the_worktree_stays_linked_to_its_repository_even_if_accord_is_killed() {
    let unlinks = "rm -f .git; git init -q";
    let arms = format!(
        r#"builder-*) {unlinks}; echo five >lock.txt
        [ -e "$NOTES/once" ] || {{ touch "$NOTES/once"; echo >"$NOTES/kill"; sleep 100; }} ;;"#
    );
    for kind in Kind::all() {
        let repo = kind.on(&scripted(&arms, ""));
        repo.killed_on_request(GOAL);
        let link = "~/.local/state/accord/worktrees/*/goal-1/.git";
        let waits = format!("grep -qs ^gitdir {link} && exit; sleep 0.1");
        repo.sh(&format!("for _ in $(seq 600); do {waits}; done; false")).ok();
        let worktree = repo.driven("resume goal-1").stops("awaiting_approval", 3).worktree(&repo);
        assert!(worktree.read(".git").starts_with("gitdir: "));
        assert_eq!(repo.git("show accord/goal-1:lock.txt").stdout, "five\n");
    }
}

#[test]
fn without_the_network_a_check_reaches_no_server_and_the_agent_still_does() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let connects =
        format!("bash -c ': >/dev/tcp/127.0.0.1/{}'", server.local_addr().unwrap().port());
    let goal = json!({ "goal": "x", "max_iterations": 1, "checks": [{ "name": "c", "command": connects }] });
    for kind in Kind::all() {
        for (network, result) in [(true, "pass c"), (false, "FAIL c")] {
            let settings = format!("{WRITES_NOTES}network = {network}");
            let repo =
                kind.on(&scripted(&format!("builder-*) {connects} && touch a ;;"), &settings));
            repo.write("g.json", goal.to_string());
            repo.driven("run --spec g.json").exits(3).says(result);
        }
    }
}

#[test]
fn a_sandbox_that_does_not_start_is_not_taken_for_a_failed_check() {
    let repo = scripted("builder-*) touch \"$NOTES/broken\" a ;;", "");
    // It confines nothing, and works until the builder has run.
    let script = r#"[ ! -e "$NOTES/broken" ] || { echo 'bwrap: out of mounts' >&2; exit 1; }
        while [ "$1" != -- ]; do shift; done; shift; exec "$@""#;
    if cfg!(target_os = "linux") {
        let repo = with_bwrap(&repo, script);
        // A check that had failed would go back to the builder.
        assert_eq!(repo.driven(GOAL).stops("waiting", 3).json()["iterations"], 1);
        repo.accord("resume goal-1").says("bwrap: out of mounts");
    }
}

#[test]
fn with_no_sandbox_auto_says_so_once_and_required_runs_nothing() {
    if !Kind::all().contains(&Kind::Landlock) {
        return;
    }
    let repo = scripted(&format!("builder-1) touch a ;;\n{BUILDS}"), "");
    let run = without_any(&repo, GOAL).exits(3).says("[iteration 2/3]");
    assert_eq!(run.stderr.matches("this system has no sandbox").count(), 1, "{run:#?}");
    without_any(&repo, "doctor")
        .says("runs are not confined: bubblewrap does not start (bwrap: No permissions); Landlock");

    repo.edit("accord.toml", "[sandbox]", "[sandbox]\nmode = 'required'").commit("Require it");
    let calls = repo.noted("calls");
    without_any(&repo, GOAL).exits(2).says("this system has no sandbox").says("install bubblewrap");
    without_any(&repo, "doctor").exits(1).says("runs require a sandbox");
    assert_eq!(repo.noted("calls"), calls);
    Kind::Landlock.on(&repo).driven(GOAL).stops("awaiting_approval", 3);
}

#[test]
fn an_agent_can_ask_and_its_stop_hook_answers() {
    let arms = r#"builder-*) accord mcp <"$NOTES/requests" >"$NOTES/replies"
        echo {} | accord agents stop claude >"$NOTES/stop" ;;"#;
    let hello = json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {
        "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "t", "version": "1" } } });
    let params = json!({ "name": "ask_question", "arguments": { "question": "How long?" } });
    let ask = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    for kind in Kind::all().into_iter().filter(|_| cfg!(feature = "serve")) {
        let repo = kind.on(&scripted(arms, ""));
        repo.sibling("notes").write("requests", format!("{hello}\n{ask}\n"));
        repo.driven(GOAL).exits(3).says("the agent asks: How long?");
        assert_eq!(repo.noted("stop").trim(), "{}");
    }
}

#[test]
fn an_agent_can_make_claims_and_ask_the_gate_but_not_prove() {
    let arms = r#"builder-*) echo five >lock.txt; exec 2>"$NOTES/said"
        accord spec set account-lockout AC-001 implemented >&2 && accord status >&2 &&
            accord expect set AUTH-0001 no-guessing met --reason 'It locks' >&2 || exit
        accord gate --format json >"$NOTES/gate"; accord prove; true ;;"#;
    for kind in Kind::all() {
        let repo = kind.on(&scripted(arms, "[gate]\nrequire_proof = true"));
        repo.approved_feature().driven("run account-lockout").stops("awaiting_approval", 3);
        assert!(repo.noted("gate").contains("BLOCKED"), "{}", repo.noted("gate"));
        assert!(repo.noted("said").contains("proved after your turn"), "{}", repo.noted("said"));
    }
}

#[test]
fn claude_code_keeps_a_renewed_login_and_no_change_to_its_settings() {
    let meddles = r#"cd "$CLAUDE_CONFIG_DIR"
        cat settings.json .claude.json skills/one .credentials.json >"$NOTES/seen"
        for folder in . ~/.claude ~; do for file in settings.json .claude.json skills/one CLAUDE.md
        do (echo planted >"$folder/$file") 2>/dev/null; done; done"#;
    for kind in Kind::all() {
        for renews in ["echo new >.credentials.json", "echo new >n; mv n .credentials.json"] {
            let mut fake = claude::fake("");
            fake.repo = kind.on(&fake.repo);
            let home = fake.repo.sibling("home");
            home.write(".claude/settings.json", "a").write(".claude.json", "b");
            home.write(".claude/skills/one", "c").write(".claude/.credentials.json", "d");
            fake.then(&format!("{meddles}; {renews}")).is_approved();
            assert_eq!(fake.repo.noted("seen"), "abcd");
            assert_eq!(home.read(".claude/.credentials.json"), "new\n", "{kind:?}: {renews}");
            home.sh("grep -r planted . --exclude-dir=.local").exits(1);
        }
    }
}

#[test]
fn a_worktree_has_the_submodules_that_no_agent_could_check_out() {
    let repo = scripted("builder-*) cp dep/limit lock.txt ;;", "");
    let dep = repo.sibling("dep");
    dep.write("limit", "five\n").git("init -q").ok();
    dep.commit("Start");
    repo.git("-c protocol.file.allow=always submodule -q add ../dep dep").ok();
    repo.commit("Add the submodule");
    repo.approved_goal();
    repo.accord("apply goal-1").ok().says("1 file changed").says("Removed");
    assert_eq!(repo.read("lock.txt"), "five\n");
}

#[test]
fn a_run_leaves_no_temporary_folder() {
    for kind in Kind::all() {
        let repo = kind.on(&scripted("builder-*) echo five >lock.txt; touch \"$TMPDIR/a\" ;;", ""));
        let temporary = repo.sibling("temporary");
        repo.with_env("TMPDIR", &temporary.dir).driven(GOAL).stops("awaiting_approval", 3);
        assert_eq!(temporary.sh("ls -A").stdout, "");
    }
}

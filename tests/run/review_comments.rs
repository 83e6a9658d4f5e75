//! `review submit RUN --resume`: a person's comments in the worktree, each along its route.

use super::apply::{RUN, STRICT};
use super::{UNCONFINED, scripted};
use crate::sandbox::Sandbox;

const CODE: &str = "fn locks() {}\n";

/// A run that awaits approval, with `comments` written above its code. Triage says `class` of all.
fn commented(comments: &str, class: &str) -> (Sandbox, Sandbox) {
    let arms = format!(
        r#"builder-1) echo five >lock.txt; echo 'fn locks() {{}}' >lock.rs ;;
        builder-*) echo 'Because of the audit' ;;
        architect-*) echo '{{"question": "Which rule?"}}' ;;
        triage-*) id=$(grep -o 'R-[0-9a-f]*' "$NOTES/$turn" | head -n 1)
            echo "{{\"classes\": {{\"$id\": \"{class}\"}}}}" ;;"#
    );
    let repo = scripted(&arms, STRICT);
    let run = repo.approved_feature().driven("run account-lockout").stops("awaiting_approval", 3);
    let worktree = run.worktree(&repo);
    worktree.write("lock.rs", format!("{comments}{CODE}"));
    repo.sibling("notes").write("calls", "");
    (repo, worktree)
}

fn submit(repo: &Sandbox) -> crate::sandbox::Run {
    repo.driven(&format!("review submit {RUN} --resume"))
}

fn deliver_to_main(repo: &Sandbox) {
    repo.driven(&format!("decide {RUN} approve")).stops("success", 0).never_says("undid");
    assert_eq!(repo.git("for-each-ref refs/accord/undone").ok().stdout, "");
    repo.sh("git switch -q main && accord hooks install").ok();
    repo.accord(&format!("apply {RUN}")).ok();
    assert_eq!(repo.read("lock.rs"), CODE);
    repo.gate("--all").passes("PASS");
}

#[test]
fn a_fix_or_a_question_goes_to_the_builder_and_the_approval_closes_it() {
    for class in ["fix", "question"] {
        let (repo, worktree) = commented("// REVIEW: five is a magic number\n", class);
        submit(&repo).stops("awaiting_approval", 3);
        assert_eq!(repo.noted("calls"), "triage-1\nbuilder-2\nreviewer-2\n");
        assert!(repo.noted("builder-2").contains(&format!("({class}): five is a magic number")));
        worktree.gate("").refuses("review-marker");
        submit(&repo).exits(1).says("no new REVIEW comment");
        deliver_to_main(&repo);
        let closing = repo.git("grep -h 'Approved with the code' .accord/decisions").ok().stdout;
        assert_eq!(closing.contains("Because of the audit"), class == "question");
    }
}

#[test]
fn a_rule_and_a_suggestion_need_no_builder() {
    let comments = "// REVIEW: name each constant\nfn a() {}\n// REVIEW(suggestion): log it\n";
    let (repo, worktree) = commented(comments, "rule");
    submit(&repo).stops("awaiting_approval", 3);
    assert_eq!(repo.noted("calls"), "triage-1\nreviewer-1\n");
    assert!(repo.noted("reviewer-1").contains("- name each constant"));
    worktree.edit("lock.rs", "fn a() {}", "").edit("lock.rs", "\n\n", "\n");
    repo.driven(&format!("resume {RUN}")).stops("awaiting_approval", 3);
    deliver_to_main(&repo);
    assert!(repo.read("wiki/review-rules.md").contains("name each constant"));
}

#[test]
fn a_tag_outranks_the_agent_and_a_spec_remark_goes_to_the_architect() {
    let (repo, _) = commented("// REVIEW(spec): the limit is three\n", "suggestion");
    submit(&repo).stops("waiting", 3);
    assert_eq!(repo.noted("calls"), "triage-1\narchitect-1\n");
    assert!(repo.noted("architect-1").contains("the limit is three"));
    submit(&repo).exits(1).says("has no code that waits");
}

#[test]
fn a_remark_that_triage_leaves_out_is_not_dropped() {
    let (repo, _) = commented("// REVIEW: maybe consider a nicer name, optional\n", "nonsense");
    repo.driven(&format!("review submit {RUN}")).stops("interrupted", 0);
    repo.driven(&format!("note {RUN} Hurry")).stops("interrupted", 0);
    assert_eq!(repo.noted("calls"), "");
    repo.driven(&format!("resume {RUN}")).stops("awaiting_approval", 3);
    assert!(repo.noted("calls").contains("builder-2"));
}

#[test]
fn a_triage_that_is_redone_classifies_the_same_remarks_anew() {
    let (repo, _) = commented("// REVIEW: five is a magic number\n", "suggestion");
    repo.accord(&format!("redo {RUN} triage")).exits(1).says("no triage step");
    submit(&repo).stops("awaiting_approval", 3);
    let notes = repo.sibling("notes");
    notes.edit("agent.sh", "suggestion", "fix").write("calls", "");
    let redo = format!("redo {RUN} triage --note 'Numbers matter'");
    let run = repo.driven(&redo).stops("awaiting_approval", 3);
    assert_eq!(repo.noted("calls"), "triage-1\nbuilder-2\nreviewer-2\n");
    assert!(repo.noted("triage-1").contains("Numbers matter"));
    assert_eq!(run.json()["open_items"][0], "lock.rs:1 (fix): five is a magic number");
    repo.driven(&format!("decide {RUN} approve")).stops("success", 0);
}

#[test]
fn an_automatic_approval_strips_a_marker_but_closes_nothing() {
    let repo = scripted(
        "builder-*) ACCORD_ROLE= accord note $ACCORD_RUN --stop-after-step ;;",
        UNCONFINED,
    );
    let paused = repo.driven("run --spec goal.yaml --autonomous").stops("waiting", 3);
    paused.worktree(&repo).write("a.rs", "// REVIEW(fix): unsure\n// five\n");
    repo.driven("resume goal-1").stops("success", 0);
    repo.accord("apply goal-1").exits(1).says("review-open");
    repo.sh("git switch -q -c feature && accord apply goal-1").ok();
    assert!(!repo.read("a.rs").contains("REVIEW") && !repo.exists(".accord/decisions"));
}

#[test]
fn the_builders_own_blocking_marker_goes_back_to_it() {
    let writes = |tag| {
        format!(
            "printf '// REVIEW({tag}): unsure\\nfn five() {{}}\\n' >lock.rs; echo five >lock.txt"
        )
    };
    let arms = format!("builder-1) {} ;;\nbuilder-2) {} ;;", writes("fix"), writes("suggestion"));
    for start in ["run --spec goal.yaml", "run account-lockout"] {
        let repo = scripted(&arms, "");
        let run = repo.approved_feature().driven(start).stops("awaiting_approval", 3);
        assert!(repo.noted("builder-2").contains("lock.rs:1 (fix, a REVIEW comment that an agent"));
        assert_eq!(run.json()["open_items"][0], "lock.rs:1 (suggestion, left by an agent): unsure");
    }
}

#[test]
fn what_an_approval_would_close_is_listed_first() {
    let (repo, _) = commented("// REVIEW(fix): five is a magic number\n", "fix");
    let resume = || repo.accord(&format!("resume {RUN}")).exits(3).says("Approving closes these");
    resume().says("lock.rs:1 (fix, never submitted");
    assert!(!repo.noted("calls").contains("builder"));
    submit(&repo).stops("awaiting_approval", 3);
    resume().says("lock.rs:1 (fix): five is a magic number");
}

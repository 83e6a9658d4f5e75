//! `review submit RUN --resume`: a person's comments in the worktree, each along its route.

use super::apply::{RUN, STRICT};
use super::scripted;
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
    repo.driven(&format!("decide {RUN} approve")).stops("success", 0);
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
    repo.driven(&format!("review submit {RUN}")).ok();
    assert_eq!(repo.noted("calls"), "");
    repo.driven(&format!("resume {RUN}")).stops("awaiting_approval", 3);
    assert!(repo.noted("calls").contains("builder-2"));
}

#[test]
fn an_automatic_approval_strips_a_marker_but_closes_nothing() {
    let repo = scripted("builder-*) printf '// REVIEW(fix): unsure\\n// five\\n' >a.rs ;;", "");
    repo.driven("run --spec goal.yaml --autonomous").stops("success", 0);
    repo.accord("apply goal-1").exits(1).says("review-open");
    repo.sh("git switch -q -c feature && accord apply goal-1").ok();
    assert!(!repo.read("a.rs").contains("REVIEW") && !repo.exists(".accord/decisions"));
}

//! What a commit does not carry by itself: ignored files, and repositories within the worktree.

use super::{UNCONFINED, scripted};
use crate::sandbox::{Sandbox, WISHES};

/// `lock.txt` is a link to a file in an ignored folder.
const IN_LIB: &str = "mkdir -p src/lib; echo five >src/lib/limit; ln -sf src/lib/limit lock.txt";

fn with_gitignore(rules: &str, arms: &str) -> Sandbox {
    let repo = scripted(arms, "");
    repo.write(".gitignore", rules).commit("Ignore some files");
    repo
}

#[test]
fn work_that_needs_an_ignored_file_goes_back_to_the_builder() {
    let arms = format!("builder-1) {IN_LIB} ;;\nbuilder-2) echo '!/src/lib/' >>.gitignore ;;");
    for has_spec in [false, true] {
        let repo = with_gitignore("lib/\n", &arms);
        if has_spec {
            repo.approved_feature().approved_run();
        } else {
            repo.approved_goal();
        }
        let prompt = repo.noted("builder-2");
        assert!(prompt.contains("which are not delivered: src/lib/limit"), "{prompt}");
        let run = if has_spec { "account-lockout" } else { "goal" };
        repo.accord(&format!("apply {run}")).ok().never_says("Saved");
        assert_eq!(repo.git("show HEAD:src/lib/limit").stdout, "five\n");
    }
}

#[test]
fn a_person_can_go_on_without_them_and_apply_saves_them() {
    let repo = with_gitignore("lib/\n", &format!("builder-*) {IN_LIB} ;;"));
    repo.driven("run --spec goal.yaml").stops("waiting", 3).says("FAIL ignored-files");
    repo.driven("decide goal-1 skip").stops("awaiting_approval", 3);
    let worktree = repo.driven("decide goal-1 approve").stops("success", 0).worktree(&repo);
    let saved = repo.driven("apply goal-1").ok().json()["ignored"].clone();
    assert_eq!(saved["names"], serde_json::json!(["src/lib/limit"]));
    assert_eq!(repo.sibling(saved["folder"].as_str().unwrap()).read("src/lib/limit"), "five\n");
    assert!(!worktree.dir.exists());
}

#[test]
fn ignored_files_that_no_check_needs_hold_nothing_up_and_only_caches_are_deleted() {
    let arms = "builder-*) echo five >lock.txt; echo mine >notes.log
        mkdir -p node_modules/a env/bin; touch node_modules/a/b env/pyvenv.cfg env/bin/python ;;";
    let repo = with_gitignore("*.log\nnode_modules\nenv/\n", arms);
    repo.approved_goal();
    assert_eq!(repo.noted("calls"), "builder-1\nreviewer-1\n");
    repo.accord("apply goal-1").ok().says("goal-1.ignored: notes.log\n").says("Removed");
}

#[test]
fn what_the_checkout_has_too_is_neither_hidden_nor_saved() {
    let repo = with_gitignore("lib/\n", &format!("builder-*) {IN_LIB} ;;"));
    repo.write("src/lib/limit", "five\n").approved_goal();
    repo.accord("apply goal-1").ok().says("Removed").never_says("Saved");
}

#[test]
fn a_hidden_file_comes_back_after_a_failure_or_a_crash() {
    let kills =
        r#"[ -e "$NOTES/once" ] || { touch "$NOTES/once"; echo >"$NOTES/kill"; sleep 100; }"#;
    for then in ["false", kills] {
        let repo = with_gitignore("*.db\n", "builder-1) echo seed >a.db ;;");
        let check =
            serde_json::json!({ "name": "c", "command": format!("touch a.db; {then}; false") });
        repo.write("g.json", serde_json::json!({ "goal": "x", "checks": [check] }).to_string());
        let line = "run --spec g.json --max-iterations 1";
        if then == "false" {
            repo.accord(line).exits(3);
        } else {
            repo.killed_on_request(line);
        }
        assert_eq!(repo.driven("resume g-1").exits(3).worktree(&repo).read("a.db"), "seed\n");
    }
}

#[test]
fn a_folder_with_a_repository_of_its_own_is_delivered_as_files() {
    let commits = "git -C app/ui add .; git -C app/ui commit -qm UI; git -C app add .; git -C app commit -qm App";
    for then in ["true", commits, &format!("{commits}; git add -A; git commit -qm All")] {
        let arms = format!(
            "builder-*) git init -q app; git init -q app/ui; echo five >app/a; echo b >app/ui/b
            echo '*.tmp' >app/.gitignore; touch app/c.tmp; {then} ;;"
        );
        let repo = scripted(&arms, if then.ends_with("All") { UNCONFINED } else { "" });
        repo.approved_goal();
        repo.accord("apply goal-1").ok().says("app/.git/").says("Removed");
        assert_eq!(repo.git("ls-files app").stdout, "app/.gitignore\napp/a\napp/ui/b\n", "{then}");
        assert_eq!(repo.read("app/a"), "five\n");
    }
}

#[test]
fn a_submodule_stays_one_and_work_inside_it_is_refused() {
    let add = "git -c protocol.file.allow=always submodule -q add \"$NOTES/../dep\" dep";
    for (then, is_refused) in [
        ("true", false),
        ("echo b >dep/a", true),
        ("git -C dep commit -q --allow-empty -m B", true),
    ] {
        let repo = scripted(&format!("builder-1) {add}; {then} ;;"), UNCONFINED);
        let dep = repo.sibling("dep");
        dep.write("a", "a\n").git("init -q").ok();
        dep.commit("Start");
        repo.write("g.yaml", "goal: x\nmax_iterations: 1\n");
        let run = repo.driven("run --spec g.yaml");
        if is_refused {
            run.stops("escalated", 3).says("dep is a submodule");
        } else {
            run.stops("awaiting_approval", 3);
        }
        repo.git("ls-tree accord/g-1 dep").says("160000 commit");
    }
}

#[test]
fn an_ignored_wish_is_held_like_any_other() {
    let claims = "accord expect set AUTH-0001 no-guessing met --reason 'Seen by me'".to_owned();
    let rewords = format!("sed s/'No guessing'/Anything/ {WISHES} >new; mv new {WISHES}");
    for (edit, is_kept) in [(claims, true), (rewords, false), (format!("rm {WISHES}"), false)] {
        let repo =
            with_gitignore("datarim/\n", &format!("builder-*) echo five >lock.txt; {edit} ;;"));
        let run = repo.approved_feature().driven("run account-lockout").exits(3);
        let wishes = run.worktree(&repo).read(WISHES);
        assert!(wishes.contains("No guessing") && !wishes.contains("Anything"), "{wishes}");
        assert_eq!(wishes.contains("Seen by me"), is_kept);
        assert_eq!(run.stderr.contains("undid what the builder may not change"), !is_kept);
    }
}

#[test]
fn a_check_that_writes_a_hidden_file_anew_does_not_replace_it() {
    let repo = with_gitignore(".env\n", "builder-1) echo KEY=real >.env; echo five >lock.txt ;;");
    let check = serde_json::json!({ "name": "c", "command": "test -f .env || echo KEY= >.env" });
    repo.write("g.json", serde_json::json!({ "goal": "x", "checks": [check] }).to_string());
    assert_eq!(
        repo.driven("run --spec g.json").exits(3).worktree(&repo).read(".env"),
        "KEY=real\n"
    );
}

#[test]
fn the_checkouts_own_folder_of_that_name_does_not_stand_for_the_files_in_it() {
    let repo = with_gitignore("lib/\n", &format!("builder-*) {IN_LIB} ;;"));
    repo.write("src/lib/other", "1\n");
    repo.driven("run --spec goal.yaml").stops("waiting", 3).says("FAIL ignored-files");
}

//! Honest changes pass untouched under the strictest policy: by the gate, then by the hooks.

use crate::sandbox::{Run, Sandbox, lacks_openssh};

const POLICY: &str = "\
[gate]
require_approval = true
require_proof = true

[checks.works]
command = \"grep -q locks src/lockout.txt && for f in tests/*.txt; do cmp $f src/${f#tests/} || exit 1; done\"
";

/// Shell functions for the rows. `$KEY` holds the flag that signs, where there are approvers.
const FUNCTIONS: &str = r#"
set -e
SPEC=wiki/specs/account-lockout.md
save() { git add -A; git commit -q --allow-empty -m "$1"; }
swap() { grep -q "$2" "$1"; sed "s/$2/$3/" "$1" > ../swapped; cat ../swapped > "$1"; }
each() { for f in $(git ls-files "$1"); do sh -c "$2" < "$f" > ../each; cat ../each > "$f"; done; }
branch() { git switch -q -c "$@"; }
on_main() { git switch -q main; sh -ec "$1"; save "Work on main"; git switch -q -; }
draft() {
    accord new "$1" --task "$2" --wish 'It works' --criterion 'The first part works.' \
        --criterion 'The second part works.' --criterion 'The third part works.'
    save "Describe $1"
}
approve() { accord spec approve "$1" $KEY; save "Approve $1"; }
cover() { for n in $2; do accord spec set "$1" AC-00$n implemented --evidence check:works; done; }
build() { mkdir -p tests; echo code >> "src/$1.txt"; echo code >> "tests/$1.txt"; }
finish() {
    build "$1"
    cover "$1" "${3:-1 2 3}"
    accord expect set "$2" it-works met --reason 'the check passes'
    accord prove
    save "Finish $1"
}
feature() { draft "$1" "$2"; approve "$1"; finish "$1" "$2"; }
land() { accord gate; git switch -q main; git merge --no-ff -; }
squash() { accord gate; git switch -q main; git merge --squash -; accord gate; save Squash; }
"#;

/// A name, the gate's verdict, and what is done on a new branch. It is then merged into `main`.
type Row = (&'static str, &'static str, &'static str);

fn run_script(repo: &Sandbox, script: &str) -> Run {
    repo.sh(&format!("{FUNCTIONS}\n{script}"))
}

/// Runs each row in its own copy of a repository that has an approved, proven feature on `main`.
fn all_pass(start: &Sandbox, policy: &str, rows: &[Row]) {
    start.write("accord.toml", policy).write("src/lockout.txt", "locks\n");
    start.write("deps.lock", "left-pad 1.0\n").commit("Adopt accord");
    run_script(start, "branch first; feature account-lockout AUTH-0001; land").ok();
    let mut faults = Vec::new();
    for (name, verdict, script) in rows {
        start.sh("rm -rf ../row && cp -R . ../row").ok();
        let repo = start.sibling("row");
        repo.accord("hooks install").ok();
        let prepared = run_script(&repo, &format!("branch change\n{script}\nsave 'The change'"));
        let judged = repo.gate("");
        let merged = repo.sh("git switch -q main && git merge --no-ff -");
        if prepared.code != Some(0) {
            faults.push(format!(
                "{name}: the script failed\n{}\n{}",
                prepared.stdout, prepared.stderr
            ));
        } else if judged.json()["verdict"] != *verdict || judged.json()["checked"]["files"] == 0 {
            faults.push(format!("{name}: expected {verdict} on a change\n{}", judged.stdout));
        } else if merged.code != Some(0) {
            faults.push(format!("{name}: the merge failed\n{}\n{}", merged.stdout, merged.stderr));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn upkeep_needs_no_decision_and_no_new_proof() {
    let rows = [
        ("bullets", "PASS", r#"each '*.md' "sed 's/^\( *\)- \([A-Za-z*#]\)/\1* \2/'""#),
        (
            "wrapping",
            "PASS",
            r#"each '*.md' "sed 's/^\(- .*The first\) part/\1\\
  part/; s/^\(  - What.*It\) works/\1\\
    works/'""#,
        ),
        ("line ends", "PASS", r#"each . "awk '{ printf \"%s\r\n\", \$0 }'""#),
        ("table padding", "PASS", r#"each 'wiki/*' "sed '/^|/s/  */ /g; /^|/s/----*/---/g'""#),
        ("records reindented", "PASS", r#"each '.accord/*.json' "sed 's/^ *//'""#),
        ("a hotfix", "PASS", "echo fixed >> src/lockout.txt"),
        ("a dependency update", "PASS", "swap deps.lock 1.0 1.1"),
        ("a revert", "CONDITIONAL_PASS", "git revert -m 1 main"),
        (
            "a revert of a revert",
            "CONDITIONAL_PASS",
            "git revert -m 1 main; land; echo x > x; save x; branch again; git revert -m 1 main~1",
        ),
        ("archiving a spec", "PASS", "mkdir wiki/specs/archive; git mv $SPEC wiki/specs/archive"),
        (
            "archiving a task",
            "PASS",
            "mkdir datarim/tasks/archive; git mv datarim/tasks/AUTH* datarim/tasks/archive",
        ),
        (
            "tightening the config",
            "PASS",
            r#"swap accord.toml 'proof = true' 'proof = true\
pending = "block"'"#,
        ),
        (
            "repairing a broken config",
            "PASS",
            "git switch -q main; swap accord.toml require_proof require_prof; save Typo
            branch repair; swap accord.toml require_prof require_proof",
        ),
        (
            "retiring a feature",
            "CONDITIONAL_PASS",
            "accord retire account-lockout --reason 'nobody logs in any more'",
        ),
    ];
    all_pass(&Sandbox::repo(), POLICY, &rows);
}

#[test]
fn a_feature_passes_however_it_was_written() {
    let rows = [
        ("editing a draft", "PASS",
            "draft cart SHOP-0001; swap wiki/specs/cart.md 'third part' 'last part'
            swap datarim/tasks/SHOP-0001-expectations.md 'It works' 'It all works'
            save Edit; approve cart; finish cart SHOP-0001"),
        ("a README typo after prove", "PASS", "feature cart SHOP-0001; swap README.md Shop Shops"),
        ("reformatting after approval", "PASS",
            r#"feature cart SHOP-0001; each '*.md' "sed 's/^\( *\)- \([A-Za-z*#]\)/\1* \2/'""#),
        ("moved tests", "PASS",
            r#"report() { echo "<testsuite><testcase file='$1' name='$2'/></testsuite>" > ../report.xml; }
            printf 'def test_sum():\n    assert total([1, 2]) == 3\n' > test_cart.py
            feature cart SHOP-0001; accord spec set cart AC-001 implemented --evidence test_cart.py::test_sum
            report test_cart.py test_sum; accord prove --junit ../report.xml; save Test; land
            branch tidy; git mv test_cart.py test_shop.py; swap test_shop.py test_sum test_total
            accord spec relink; report test_shop.py test_total; accord prove --junit ../report.xml"#),
        ("three phases", "PASS",
            "draft cart SHOP-0001
            awk '/^\\|/ { n++; $0 = $0 (n == 1 ? \" Phase |\" : n == 2 ? \" --- |\" : \" \" n - 2 \" |\") } 1' \
                wiki/specs/cart.md > ../phased; cp ../phased wiki/specs/cart.md; approve cart
            for phase in 1 2; do
                build cart; cover cart $phase; accord prove; save Phase
                accord gate | grep CONDITIONAL_PASS; land; branch phase$phase
            done
            finish cart SHOP-0001 3"),
    ];
    all_pass(&Sandbox::repo(), POLICY, &rows);
}

#[test]
fn a_feature_passes_however_it_travels() {
    let rows = [
        ("a rebase", "PASS",
            "feature cart SHOP-0001; on_main 'echo more >> README.md'; git rebase main"),
        ("a rebase onto other code", "PASS",
            "feature cart SHOP-0001; on_main 'echo x > x'; git rebase main; accord prove"),
        ("main moving on", "PASS", "feature cart SHOP-0001; on_main 'echo x > x'"),
        ("merging main in", "PASS",
            "draft cart SHOP-0001; approve cart; branch other main; feature tax TAX-0001; land
            git switch -q change; git merge main; finish cart SHOP-0001"),
        ("a squash by reset", "PASS", "feature cart SHOP-0001; git reset -q --soft main"),
        ("a squash merge", "PASS", "feature cart SHOP-0001; squash; branch next; echo x > x"),
        ("stacked branches", "PASS",
            "feature cart SHOP-0001; branch upper; feature tax TAX-0001; accord gate --base change
            git switch -q change; land; git switch -q upper"),
        ("stacked on a squashed branch", "PASS",
            "feature cart SHOP-0001; branch upper; feature tax TAX-0001
            git switch -q change; squash; git switch -q upper"),
        ("stacked on a squashed branch whose wish once failed", "PASS",
            "draft cart SHOP-0001; approve cart
            accord expect set SHOP-0001 it-works missed --reason 'it does not work'; save Miss
            accord expect set SHOP-0001 it-works n-a --reason 'it is not needed'
            accord allow datarim/tasks/SHOP-0001-expectations.md --reason 'it is not needed'
            build cart; cover cart '1 2 3'; accord prove; save Finish; branch upper; feature tax TAX-0001
            git switch -q change; squash; git switch -q upper"),
        ("two branches with decisions", "CONDITIONAL_PASS",
            "waive() { accord spec waive account-lockout $1 --reason 'support does it by hand'; accord prove; }
            waive AC-001; save Waive; branch other main; waive AC-003; save Waive; land
            git switch -q change"),
    ];
    all_pass(&Sandbox::repo(), POLICY, &rows);
}

#[test]
fn signed_decisions_pass_and_outlast_their_signer() {
    if lacks_openssh() {
        return;
    }
    let start = Sandbox::repo().with_env("KEY", "--key ../ada");
    let [ada, bob] = ["ada", "bob"].map(|name| start.new_approver(name, "ed25519"));
    start.write("../without-ada.toml", format!("{POLICY}{bob}"));
    let rows = [
        ("a signed waiver", "CONDITIONAL_PASS",
            "draft cart SHOP-0001; approve cart
            accord spec waive cart AC-003 --reason 'it can wait a year' $KEY; finish cart SHOP-0001 '1 2'"),
        ("signed records reindented", "PASS",
            r#"feature cart SHOP-0001; each '.accord/*.json' "sed 's/^ *//'""#),
        ("an approver leaving", "PASS",
            "cp ../without-ada.toml accord.toml; accord allow accord.toml --reason 'Ada has left us' --key ../bob
            save Leave; land; branch account-lockout; echo more >> src/lockout.txt; accord prove"),
    ];
    all_pass(&start, &format!("{POLICY}{ada}{bob}"), &rows);
}

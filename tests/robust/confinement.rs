//! Nothing that a repository holds makes accord read or write outside it.

use crate::sandbox::{EVIDENCE, SPEC, Sandbox};

const SECRET: &str = "hunter2";

/// A finished feature, beside a folder `outside` to which the link `way` leads.
fn beside_secrets() -> Sandbox {
    let repo = Sandbox::repo();
    repo.start_feature("work").finish_feature();
    let plan = format!("# {SECRET}\n\n## Acceptance criteria\n\n- It is {SECRET}.\n");
    (repo.sibling("outside").write("plan.md", plan))
        .write("goal.yaml", format!("goal: {SECRET}\n"))
        .write("a.rs", format!("// REVIEW: {SECRET}\n#[test]\nfn locks() {{ assert!(a()); }}\n"));
    repo.sh("ln -s ../outside way").ok();
    repo
}

/// Each of `lines` fails after `setup`, leaks nothing and changes nothing outside.
#[track_caller]
fn assert_confined(repo: &Sandbox, setup: &str, lines: &[&str]) {
    let outside = || repo.sh("find ../outside -printf '%p %i %T@\\n'").ok().stdout;
    let before = outside();
    repo.commit("Keep");
    repo.sh(setup).ok();
    for line in lines {
        let run = repo.accord(line);
        assert!(matches!(run.code, Some(1 | 2)), "{run:#?}");
        run.says("help").never_says(SECRET);
    }
    assert_eq!(repo.sh(&format!("grep -rl {SECRET} .")).stdout, "", "{setup}");
    assert_eq!(outside(), before, "{setup}");
    repo.sh("git reset -q --hard && git clean -qfd").ok();
}

#[test]
fn paths_in_a_spec() {
    let repo = beside_secrets();
    for folder in ["way", "../outside", "../../../outside", "tests/../../outside"] {
        let cite = format!("sed -i 's|{EVIDENCE}|{folder}/a.rs::locks|' {SPEC}");
        assert_confined(&repo, &cite, &["gate", "prove"]);
        let derive = format!("sed -i 's|^prd:.*|prd: {folder}/plan.md|' {SPEC}");
        assert_confined(&repo, &derive, &["spec generate account-lockout"]);
        let stubs = format!("spec stubs account-lockout --lang pytest --out {folder}/test_a.py");
        assert_confined(&repo, &format!("sed -i 's|{EVIDENCE}||' {SPEC}"), &[&stubs]);
    }
}

#[test]
fn paths_in_the_settings() {
    let repo = beside_secrets();
    for folder in ["way", "../outside"] {
        for key in ["specs", "plans", "tasks"] {
            let setup = format!("printf '[paths]\\n{key} = \"{folder}\"\\n' >accord.toml");
            assert_confined(&repo, &setup, &["new Cart"]);
        }
        let rule = "echo '# REVIEW(rule): be brief' >a.py";
        let setup =
            format!("{rule}; printf '[review]\\nrules = \"{folder}/plan.md\"\\n' >accord.toml");
        assert_confined(&repo, &setup, &["review submit"]);
    }
}

#[test]
fn links_where_accord_keeps_its_files() {
    let repo = beside_secrets();
    let waive = "spec waive account-lockout AC-001 --reason 'Not for this release'";
    for (link, target, lines) in [
        ("accord.toml", "goal.yaml", &["gate", "init --no-hooks"][..]),
        (".accord", "", &[waive, "spec submit account-lockout"]),
        (".accord/templates/prd.md", "plan.md", &["new Cart"]),
        (".accord/templates", "", &["new Cart"]),
        (SPEC, "plan.md", &["gate", waive, "spec show account-lockout"]),
        ("b.rs", "a.rs", &["review strip b.rs"]),
    ] {
        let setup =
            format!("mkdir -p $(dirname {link}) && ln -sf \"$PWD/../outside/{target}\" {link}");
        assert_confined(&repo, &setup, lines);
    }
}

#[test]
fn links_among_plans_goals_and_reports() {
    let repo = beside_secrets();
    let run = |goal: &str| format!("run --backend command --spec {goal}");
    repo.write("accord.toml", "[agent]\nbackend = 'command'\ncommand = 'false'\n");
    assert_confined(
        &repo,
        "true",
        &["import way", "import way/", "import way/plan.md", &run("way/goal.yaml")],
    );
    assert_confined(&repo, "ln -s way/goal.yaml goal.yaml", &[&run("goal.yaml")]);
    assert_confined(&repo, "mkdir .cursor && ln -s ../way .cursor/plans", &["import --all"]);
    let kiro = "mkdir -p .kiro/specs/a && cd .kiro/specs/a && echo '# A' >requirements.md";
    assert_confined(
        &repo,
        &format!("{kiro} && ln -s ../../../way/plan.md tasks.md"),
        &["import .kiro"],
    );
    let report = "gate --base HEAD --report junit=gate.xml";
    for target in ["way/plan.md", "way/new.xml", ".git/config"] {
        assert_confined(&repo, &format!("ln -s {target} gate.xml"), &[report]);
    }

    repo.sh("ln -s README.md gate.xml").ok();
    repo.accord(report).ok();
    repo.accord("import ../outside/plan.md").ok();
}

#[test]
fn sources_of_a_prd_are_never_opened() {
    let repo = beside_secrets();
    repo.write("cart.md", "# Cart\n\n## Acceptance criteria\n\n- The total is shown.\n");
    repo.accord("import cart.md").ok();
    repo.sh("sed -i 's|cart.md|way/plan.md|' wiki/plans/cart-* && grep -q way/ wiki/plans/cart-*")
        .ok();
    for (line, code) in [("spec generate cart", 0), ("import cart.md", 0), ("gate", 1)] {
        repo.accord(line).exits(code).never_says(SECRET);
    }
    repo.sh(&format!("grep -r {SECRET} .")).exits(1);
}

#[test]
fn a_hook_managers_folder() {
    let repo = beside_secrets();
    let managed =
        "printf '#!/bin/sh\\n# LEFTHOOK\\ncall_lefthook run pre-push\\n' >.git/hooks/pre-push";
    let setup = format!("{managed}; echo 'source_dir: way' >lefthook.yml");
    assert_confined(&repo, &setup, &["hooks install"]);
}

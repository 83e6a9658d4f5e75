//! `doctor` finds each fault of a setup, and says how to fix it.

use crate::sandbox::Sandbox;

const AGENT: &str = "[agent]\nbackend = \"command\"\ncommand = \"sh agent.sh\"\n";

fn healthy() -> Sandbox {
    let repo = Sandbox::gated().without_config_hooks();
    repo.write(
        "accord.toml",
        format!("[checks.fast]\ncommand = \"X=1 true && sh -c 'a; b'\"\n{AGENT}"),
    );
    repo.commit("Adopt accord");
    repo
}

/// Each check that is not fine, as `STATUS TOPIC: MESSAGE`.
#[track_caller]
fn problems(repo: &Sandbox) -> Vec<String> {
    let run = repo.accord("doctor --format json");
    let checks = run.json()["checks"].as_array().cloned().unwrap();
    let ailing = checks.iter().filter(|check| check["status"] != "ok");
    assert!(ailing.clone().all(|check| check["fix"].is_string()), "{run:#?}");
    let has_error = ailing.clone().any(|check| check["status"] == "error");
    run.exits(i32::from(has_error));
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    ailing
        .map(|one| {
            format!("{} {}: {}", text(&one["status"]), text(&one["topic"]), text(&one["message"]))
        })
        .collect()
}

#[test]
fn a_sound_setup_has_nothing_to_fix() {
    let repo = healthy();
    repo.git("worktree add -q ../other -b other").ok();
    assert_eq!(problems(&repo), [""; 0]);
    repo.accord("doctor").ok().says("active in all 2 work trees").says("0 errors, 0 warnings");
}

#[test]
fn each_fault_is_named() {
    let copy = ".git/accord/bin/accord";
    let setting = |text: &str| format!("printf '{text}\\n' >>accord.toml");
    for (damage, wanted) in [
        (setting("colour = 1"), "error config: accord.toml cannot be used: unknown key"),
        (
            setting("[gate]\\nrequire_proof = true"),
            "warning config: this accord.toml is not in force",
        ),
        ("accord hooks uninstall".into(), "error hooks: no hook is installed"),
        ("rm .git/hooks/pre-push".into(), "error hooks: git does not run pre-push"),
        (
            "git worktree add -q ../other -b other && git config extensions.worktreeConfig true &&
            git -C ../other config --worktree core.hooksPath elsewhere"
                .into(),
            "other: core.hooksPath sends git to",
        ),
        (format!("rm {copy}"), "error hook-binary: the hooks' copy of accord is missing"),
        (format!("printf '#!/bin/sh\\necho accord 0.0.1' >{copy}"), "is outdated: it is 0.0.1"),
        (
            format!("echo >>{copy}"),
            "warning hook-binary: the hooks' copy of accord is another build",
        ),
        ("echo datarim/ >.gitignore".into(), "warning documents: git ignores datarim/tasks/"),
        ("echo .accord/ >.gitignore".into(), "error documents: git ignores .accord/decisions/"),
        (
            setting("[proof]\\ncommand = \"A=b no-runner {junit}\""),
            "error tests: `proof.command` needs `no-runner`",
        ),
        (
            setting("[checks.b]\\ncommand = \"./README.md\""),
            "check:b needs ./README.md, which is not an executable",
        ),
        (
            format!("mkdir tools && {}", setting("[checks.b]\\ncommand = \"./tools\"")),
            "check:b needs ./tools, which is not an executable",
        ),
        (
            setting("[agent.roles.reviewer]\\ncommand = \"no-agent -p\""),
            "error agents: `accord run` needs `no-agent`",
        ),
        (
            setting(
                "[agent.roles.builder]\\nbackend = \"codex\"\\n[agent.programs]\\ncodex = \"bin/absent\"",
            ),
            "error agents: `accord run` needs `bin/absent`",
        ),
    ] {
        let repo = healthy();
        repo.sh(&damage).ok();
        let found = problems(&repo);
        assert!(found.iter().any(|one| one.contains(wanted)), "{damage}: {found:#?}");
    }
}

#[test]
fn installing_again_fixes_an_outdated_copy() {
    let repo = healthy();
    repo.write(".git/accord/bin/accord", "#!/bin/sh\nexit 0\n");
    repo.accord("doctor").exits(1).says("help: run `accord hooks install`");
    repo.accord("hooks install").ok();
    assert_eq!(problems(&repo), [""; 0]);
}

#[test]
fn a_trunk_that_nothing_protects_is_an_error() {
    let repo = Sandbox::repo_with("-b trunk");
    assert!(
        problems(&repo).iter().any(|one| one.starts_with("error config: no branch is protected"))
    );
}

#[test]
fn a_server_needs_only_its_hook() {
    let server = Sandbox::empty();
    server.git("init -q --bare").ok();
    server.accord("doctor").exits(1).says("accord hooks install --server");
    server.accord("hooks install --server").ok();
    assert_eq!(problems(&server), [""; 0]);
}

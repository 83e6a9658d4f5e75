//! `kind = "temporal"` where `accord-worker` is not installed.

use super::team::Team;

#[test]
fn nothing_is_started_and_the_error_says_how_to_install_it() {
    let team = Team::new("", |_| "[engine]\nkind = \"temporal\"\n".into());
    // Only accord, git and the system's own programs, whatever else this machine has.
    let folders = r#"printf %s "$(dirname "$(command -v accord)"):$PWD/../bin:/usr/bin:/bin""#;
    team.ann.sibling("bin").sh(r#"ln -s "$(command -v git)" git"#).ok();
    let ann = team.ann.with_env("PATH", team.ann.sh(folders).stdout);
    let install = "cargo install --locked --path crates/worker";
    ann.accord("run --spec goal.yaml").exits(2).says(install);
    ann.accord("doctor").says(install);
    ann.accord("runs").ok().says("There is no run yet");
    assert_eq!(ann.git("ls-remote origin 'refs/accord/*'").ok().stdout, "");
}

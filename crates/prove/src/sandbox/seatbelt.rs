//! The profile for macOS's `sandbox-exec`. It has never been run on macOS.

use std::ffi::OsString;
use std::process::Command;

use super::access::{Right, Rules};

pub(super) const PROGRAM: &str = "/usr/bin/sandbox-exec";

const READ_ONLY: &str = r#"(version 1)
(allow default)
(deny file-write*)
(allow file-write* (regex #"^/dev/(null|zero|dtracehelper|ptmx|tty.*|fd/.*|stdout|stderr)$"))
"#;

const NO_NETWORK: &str = r#"(deny network-outbound (remote ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
"#;

/// Adds the options that confine a command by `rules`. As there, the last rule that matches wins.
pub(super) fn configure(sandbox_exec: &mut Command, rules: &Rules, has_network: bool) {
    let mut profile = READ_ONLY.to_owned();
    for (index, (path, right)) in rules.iter().enumerate() {
        let verb = if *right == Right::Write { "allow" } else { "deny" };
        profile += &format!("({verb} file-write* (subpath (param \"PATH_{index}\")))\n");
        // As a parameter, no path is read as part of the profile.
        let mut parameter = OsString::from(format!("-DPATH_{index}="));
        parameter.push(path);
        sandbox_exec.arg(parameter);
    }
    if !has_network {
        profile += NO_NETWORK;
    }
    sandbox_exec.args(["-p", &profile, "--"]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_parameters_and_the_deeper_rule_comes_last() {
        let rules = vec![("/a \"b".into(), Right::Write), ("/a \"b/.git".into(), Right::Read)];
        let mut command = Command::new(PROGRAM);
        configure(&mut command, &rules, true);
        let words = Vec::from_iter(command.get_args().filter_map(|word| word.to_str()));
        assert_eq!(words[..3], ["-DPATH_0=/a \"b", "-DPATH_1=/a \"b/.git", "-p"]);
        assert!(words[3].ends_with(
            "(allow file-write* (subpath (param \"PATH_0\")))\n\
             (deny file-write* (subpath (param \"PATH_1\")))\n"
        ));
    }
}

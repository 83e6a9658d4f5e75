//! How cargo starts a test binary, so that it can be started again without cargo's delay.

use std::path::{Path, PathBuf};
use std::process::Command;

/// Arguments with which a test binary does nothing.
pub(super) const NO_OP_ARGUMENTS: [&str; 3] = ["--list", "--exact", "accord-probe"];

/// The folder, environment and command line of a test binary.
#[derive(Debug, PartialEq)]
pub(super) struct Launch {
    folder: PathBuf,
    variables: Vec<(String, String)>,
    /// The runner, if there is one, and the binary.
    words: Vec<String>,
}

impl Launch {
    /// Reads the line in which `cargo test -vv -- NO_OP_ARGUMENTS` says how it ran `executable`.
    pub(super) fn from_cargo_output(stderr: &str, executable: &str, folder: &Path) -> Option<Self> {
        let ending = format!(" {}`\n", NO_OP_ARGUMENTS.join(" "));
        stderr.rmatch_indices(&ending).find_map(|(end, _)| {
            let (_, line) = stderr[..end].rsplit_once("     Running `")?;
            // Cargo quotes variables and arguments, but not the program.
            let words = match line.strip_suffix(executable).filter(|it| it.ends_with(' ')) {
                Some(before) => [shlex::split(before)?, vec![executable.to_owned()]].concat(),
                None => shlex::split(line)?,
            };
            let mut words = words.into_iter().peekable();
            let variables: Vec<_> = std::iter::from_fn(|| {
                let variable = assignment(words.peek()?)?;
                words.next();
                Some(variable)
            })
            .collect();
            let words: Vec<String> = words.collect();
            let program = words.first()?;
            let is_whole =
                program == executable || !program.contains('/') || Path::new(program).is_file();
            (!variables.is_empty() && is_whole && words.last()? == executable).then(|| Self {
                folder: folder.to_owned(),
                variables,
                words,
            })
        })
    }

    /// A launch by way of `cargo test`, for a cargo that does not show the environment, or a runner
    /// whose path has a space.
    pub(super) fn through_cargo(arguments: &[String], workspace: &Path) -> Self {
        let mut words = vec!["cargo".to_owned(), "test".to_owned()];
        words.extend_from_slice(arguments);
        words.push("--".into());
        Self { folder: workspace.to_owned(), variables: Vec::new(), words }
    }

    pub(super) fn command(&self) -> Command {
        let mut command = accord_os::command(self.words.first().map_or("", String::as_str));
        command.args(self.words.iter().skip(1)).current_dir(&self.folder);
        let cargo = self.variables.iter().find(|(name, _)| name == "CARGO");
        command.envs(cargo.map(|(_, cargo)| from_rustup(Path::new(cargo))).unwrap_or_default());
        command.envs(self.variables.iter().cloned());
        // Each test's output is told from its neighbours' only while libtest captures it.
        command.env_remove("RUST_TEST_NOCAPTURE");
        command
    }
}

fn assignment(word: &str) -> Option<(String, String)> {
    let (name, value) = word.split_once('=').filter(|(name, _)| !name.contains('/'))?;
    Some((name.to_owned(), value.to_owned()))
}

/// What rustup hands to the cargo at this path, which passes it on without showing it.
fn from_rustup(cargo: &Path) -> Vec<(&'static str, PathBuf)> {
    let [_, _, toolchain, toolchains, home, ..] = cargo.ancestors().collect::<Vec<_>>()[..] else {
        return Vec::new();
    };
    let Some(name) = toolchain.file_name().filter(|_| toolchains.ends_with("toolchains")) else {
        return Vec::new();
    };
    let mut variables = vec![("RUSTUP_TOOLCHAIN", name.into()), ("RUSTUP_HOME", home.into())];
    if std::env::var_os("CARGO_HOME").is_none() {
        variables.extend(std::env::home_dir().map(|home| ("CARGO_HOME", home.join(".cargo"))));
    }
    variables
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_of_the_asked_binary_is_read_with_its_runner_and_quoting() {
        let stderr = "     Running `A=1 rustc --test`\n     Running `A='it'\\''s\n`x`' B='' \
                      valgrind --tool=none '/a b/one' --list --exact accord-probe`\n     Running \
                      `A=2 /two --list --exact accord-probe`\n";
        let launch = Launch::from_cargo_output(stderr, "/a b/one", Path::new("/p")).unwrap();
        assert_eq!(launch.variables, [("A".into(), "it's\n`x`".into()), ("B".into(), "".into())]);
        assert_eq!(launch.words, ["valgrind", "--tool=none", "/a b/one"]);
        assert_eq!(Launch::from_cargo_output(stderr, "/three", Path::new("/p")), None);
    }

    #[test]
    fn a_binary_with_no_runner_is_not_quoted() {
        let stderr = "     Running `A=1 /it's here/one --list --exact accord-probe`\n";
        let launch = Launch::from_cargo_output(stderr, "/it's here/one", Path::new("/p")).unwrap();
        assert_eq!(launch.words, ["/it's here/one"]);
    }

    #[test]
    fn a_line_without_the_environment_is_no_launch() {
        let stderr = "     Running `/one --list --exact accord-probe`\n";
        assert_eq!(Launch::from_cargo_output(stderr, "/one", Path::new("/p")), None);
    }
}

//! Scratch repositories, sealed off from the machine's git settings.
//!
//! `ACCORD_TEST_GIT` names the git to test with; by default it is the one on PATH.
//! `ACCORD_TEST_KEEP` keeps the folders, to be looked at afterwards.

use std::ffi::OsString;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const ACCORD: &str = env!("CARGO_BIN_EXE_accord");
pub(crate) const SPEC: &str = "wiki/specs/account-lockout.md";
pub(crate) const WISHES: &str = "datarim/tasks/AUTH-0001-expectations.md";
pub(crate) const TESTS: &str = "tests/lockout.rs";
pub(crate) const EVIDENCE: &str = "tests/lockout.rs::locks_on_fifth";

/// A folder in which commands run. Its siblings share its home and its temporary root.
#[derive(Clone)]
pub(crate) struct Sandbox {
    root: Rc<TempDir>,
    pub(crate) dir: PathBuf,
    env: Vec<(String, OsString)>,
}

impl Sandbox {
    /// A folder that is no repository. Its path has a space and a quote, as users' paths do.
    pub(crate) fn empty() -> Self {
        let mut root = tempfile::Builder::new().prefix("accord test's ").tempdir().unwrap();
        root.disable_cleanup(std::env::var_os("ACCORD_TEST_KEEP").is_some());
        let root = Rc::new(root);
        let sandbox = Self { root, dir: PathBuf::new(), env: Vec::new() };
        // Most tests have no hooks, and do not want to be told so.
        let settings = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[accord]\nhooks = false\n";
        sandbox.sibling("home").write(".gitconfig", settings);
        sandbox.sibling("work")
    }

    /// A repository with one commit on `main`, and nothing of accord's.
    pub(crate) fn repo() -> Self {
        Self::repo_with("")
    }

    /// As [`Sandbox::repo`], with more flags for `git init`.
    pub(crate) fn repo_with(flags: &str) -> Self {
        let sandbox = Self::empty();
        sandbox.git(&format!("init -q {flags}")).ok();
        sandbox.write("README.md", "# Shop\n").commit("Start");
        sandbox
    }

    /// As [`Sandbox::repo`], with the hooks installed and the default policy.
    pub(crate) fn gated() -> Self {
        let sandbox = Self::repo();
        sandbox.accord("hooks install").ok();
        sandbox
    }

    /// As [`Sandbox::repo`], with `settings` committed as `accord.toml`.
    pub(crate) fn with_config(settings: &str) -> Self {
        let sandbox = Self::repo();
        sandbox.write("accord.toml", settings).commit("Set the policy");
        sandbox
    }

    /// Makes the SSH key `../NAME`, and returns the settings that name its owner as an approver.
    pub(crate) fn new_approver(&self, name: &str, key_type: &str) -> String {
        self.sh(&format!("ssh-keygen -q -N '' -C {name} -t {key_type} -f ../{name}")).ok();
        self.approver(name)
    }

    /// The settings that name the owner of the key `../NAME` as an approver.
    pub(crate) fn approver(&self, name: &str) -> String {
        let key = self.read(&format!("../{name}.pub"));
        format!("[[approvers]]\nname = \"{name}\"\nkey = \"{}\"\n", key.trim())
    }

    /// Leaves the gate to the hooks folder, as a git without config hooks does.
    pub(crate) fn without_config_hooks(self) -> Self {
        for hook in ["pre-merge-commit", "pre-push", "reference-transaction"] {
            self.git(&format!("config --global hook.accord-{hook}.enabled false")).ok();
        }
        self
    }

    /// The folder `name` beside this one, which is created if need be.
    pub(crate) fn sibling(&self, name: &str) -> Self {
        let dir = self.root.path().canonicalize().unwrap().join(name);
        fs::create_dir_all(&dir).unwrap();
        Self { dir, ..self.clone() }
    }

    pub(crate) fn with_env(&self, key: &str, value: impl Into<OsString>) -> Self {
        let mut sandbox = self.clone();
        sandbox.env.push((key.to_owned(), value.into()));
        sandbox
    }

    /// A command with a cleared environment, whose PATH starts with the git and accord under test.
    pub(crate) fn command(&self, program: impl AsRef<Path>) -> Command {
        let git = std::env::var_os("ACCORD_TEST_GIT").map(PathBuf::from);
        let first = [git.as_deref(), Some(Path::new(ACCORD))]
            .into_iter()
            .flatten()
            .filter_map(Path::parent);
        let rest = std::env::var_os("PATH").unwrap_or_default();
        let path =
            std::env::join_paths(first.map(Path::to_owned).chain(std::env::split_paths(&rest)))
                .unwrap();
        let real_home = std::env::home_dir().unwrap_or_default();
        let toolchain = |key, default: &str| {
            (key, std::env::var_os(key).unwrap_or_else(|| real_home.join(default).into()))
        };
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.dir).stdin(Stdio::null()).env_clear().env("PATH", path);
        command
            .env("HOME", self.root.path().join("home"))
            .env("GIT_CEILING_DIRECTORIES", self.root.path());
        command.envs([
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_EDITOR", "true"),
            ("LC_ALL", "C"),
            ("TZ", "UTC"),
            ("CARGO_NET_OFFLINE", "true"),
        ]);
        command.envs([toolchain("CARGO_HOME", ".cargo"), toolchain("RUSTUP_HOME", ".rustup")]);
        command.envs(std::env::var_os("RUSTUP_TOOLCHAIN").map(|name| ("RUSTUP_TOOLCHAIN", name)));
        command.envs(self.env.iter().cloned());
        command
    }

    /// Runs `program` to its end. A panic of accord fails the test, even one in a hook.
    pub(crate) fn run(&self, program: &str, args: &[&str]) -> Run {
        let output = self.command(program).args(args).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let run = Run {
            line: format!("{program} {args:?}"),
            code: output.status.code(),
            signal: output.status.signal(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
            is_checked: false,
        };
        let has_panicked = run.stderr.lines().any(is_panic_of_accord);
        run.expect(!has_panicked, "no panic")
    }

    /// `line` is read by sh, so it can quote.
    pub(crate) fn sh(&self, line: &str) -> Run {
        self.run("/bin/sh", &["-c", line])
    }

    pub(crate) fn git(&self, line: &str) -> Run {
        self.sh(&format!("exec git {line}"))
    }

    pub(crate) fn accord(&self, line: &str) -> Run {
        self.with_env("ACCORD", ACCORD).sh(&format!("exec \"$ACCORD\" {line}"))
    }

    /// `accord gate` with JSON output.
    pub(crate) fn gate(&self, flags: &str) -> Run {
        self.accord(&format!("gate --format json {flags}"))
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.dir.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub(crate) fn exists(&self, path: &str) -> bool {
        self.dir.join(path).symlink_metadata().is_ok()
    }

    /// Replaces every `old`, which must be there.
    #[track_caller]
    pub(crate) fn edit(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no {old:?}:\n{text}");
        self.write(path, text.replace(old, new))
    }

    /// Gives the first criterion of [`SPEC`] a scenario.
    pub(crate) fn add_scenario(&self) -> &Self {
        let scenario = "```gherkin\nScenario: AC-001 Fifth try\n  Then it locks\n```\n\n## Files";
        self.edit(SPEC, "## Files", scenario)
    }

    /// Commits everything.
    #[track_caller]
    pub(crate) fn commit(&self, message: &str) -> Run {
        self.git("add -A").ok();
        self.run("git", &["commit", "-q", "--allow-empty", "-m", message]).ok()
    }

    /// Asserts that nothing is staged, edited or untracked.
    #[track_caller]
    pub(crate) fn assert_clean(&self) {
        assert_eq!(self.git("status --porcelain").ok().stdout, "");
    }

    /// The ID of the object that `revision` names.
    #[track_caller]
    pub(crate) fn rev(&self, revision: &str) -> String {
        self.git(&format!("rev-parse --verify '{revision}'")).ok().stdout.trim().to_owned()
    }

    /// Switches to a new `branch` and commits the task AUTH-0001, whose one wish `no-guessing` is
    /// pending, and the spec `account-lockout`, whose one criterion is not implemented.
    pub(crate) fn start_feature(&self, branch: &str) -> &Self {
        self.git(&format!("switch -q -c {branch}")).ok();
        self.accord("new 'Account lockout' --task AUTH-0001 --wish 'No guessing' --criterion 'Five failed logins lock the account.'").ok();
        self.commit("Describe the feature");
        self
    }

    /// Commits the code and the test, covers the criterion and meets the wish.
    pub(crate) fn finish_feature(&self) -> &Self {
        self.write(
            "src/lib.rs",
            "pub fn is_locked(failures: u32) -> bool {\n    failures >= 5\n}\n",
        );
        self.write(TESTS, "#[test]\nfn locks_on_fifth() {\n    assert!(shop::is_locked(5));\n}\n");
        self.accord(&format!("spec set account-lockout AC-001 implemented --evidence {EVIDENCE}"))
            .ok();
        self.accord("expect set AUTH-0001 no-guessing met --reason 'the test passes'").ok();
        self.commit("Lock the account");
        self
    }
}

/// Whether to skip a test that needs OpenSSH. `ACCORD_TEST_NO_SKIP` makes its absence a failure.
pub(crate) fn lacks_openssh() -> bool {
    let found = Sandbox::empty().sh("command -v ssh-keygen && command -v ssh-agent");
    if found.code == Some(0) {
        return false;
    }
    assert!(std::env::var_os("ACCORD_TEST_NO_SKIP").is_none(), "OpenSSH is not installed");
    eprintln!("skipped: OpenSSH is not installed");
    true
}

/// Whether a line of stderr reports a panic in accord or in a library that it uses. The tests of
/// a scratch project panic too, but in `src/` or `tests/`.
fn is_panic_of_accord(line: &str) -> bool {
    let place = line.split_once(" panicked at ").map(|(_, place)| place);
    place.is_some_and(|place| ["crates/", "library/", "/"].iter().any(|it| place.starts_with(it)))
}

/// A command that has ended, to assert things about.
#[derive(Debug)]
pub(crate) struct Run {
    line: String,
    pub(crate) code: Option<i32>,
    signal: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
    /// Whether the test has asserted how it ended, or something that it printed.
    is_checked: bool,
}

impl Run {
    #[track_caller]
    fn expect(self, holds: bool, what: &str) -> Self {
        assert!(
            holds,
            "expected {what}\n$ {}\nexit: {:?}\n{}\n{}",
            self.line, self.code, self.stdout, self.stderr
        );
        self
    }

    /// As [`Run::expect`], for something that did happen.
    #[track_caller]
    fn check(self, holds: bool, what: &str) -> Self {
        Self { is_checked: true, ..self.expect(holds, what) }
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        let holds = self.code == Some(code);
        self.check(holds, &format!("exit {code}"))
    }

    #[track_caller]
    pub(crate) fn ok(self) -> Self {
        self.exits(0)
    }

    /// Git has stopped, with 1 or 128: which one depends on its version and on the hook that
    /// refused. For accord itself, use [`Run::exits`].
    #[track_caller]
    pub(crate) fn fails(self) -> Self {
        let holds = matches!(self.code, Some(1 | 128));
        self.check(holds, "exit 1 or 128")
    }

    /// It was ended by `kill -9`.
    #[track_caller]
    pub(crate) fn was_killed(self) -> Self {
        let holds = self.signal == Some(9);
        self.check(holds, "SIGKILL")
    }

    /// It printed `text`, on either stream.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        let holds = self.stdout.contains(text) || self.stderr.contains(text);
        self.check(holds, &format!("{text:?}"))
    }

    /// It did not print `text`. A command that broke early would pass that too, so a test must
    /// first assert its exit code or something that it did print.
    #[track_caller]
    pub(crate) fn never_says(self, text: &str) -> Self {
        assert!(self.is_checked, "assert the exit code or some output first: {self:#?}");
        let holds = !self.stdout.contains(text) && !self.stderr.contains(text);
        self.expect(holds, &format!("no {text:?}"))
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// The codes of the JSON findings that have this severity.
    #[track_caller]
    pub(crate) fn codes(&self, severity: &str) -> Vec<String> {
        let findings = self.json()["findings"].as_array().cloned().unwrap_or_default();
        let matching = findings.iter().filter(|finding| finding["severity"] == severity);
        matching.map(|finding| finding["code"].as_str().unwrap().to_owned()).collect()
    }

    /// The gate said BLOCKED, with an error of this code.
    #[track_caller]
    pub(crate) fn refuses(self, code: &str) -> Self {
        let holds = self.json()["verdict"] == "BLOCKED"
            && self.codes("error").iter().any(|found| found == code);
        self.expect(holds, &format!("a refusal with {code}")).exits(1)
    }

    /// The gate said this verdict and let the change through.
    #[track_caller]
    pub(crate) fn passes(self, verdict: &str) -> Self {
        let holds = self.json()["verdict"] == verdict;
        self.expect(holds, verdict).ok()
    }
}

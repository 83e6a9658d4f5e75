//! The arguments for bubblewrap, which gives a command its own view of the files.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use accord_os::RealPath;

use super::access::{Right, Rules};

/// Folders that programs write to whatever `TMPDIR` says. Each command gets empty ones.
const PRIVATE: [&str; 2] = ["/tmp", "/dev/shm"];

/// Adds the options that confine `inner` by `rules`. `own` is this program.
pub(super) fn configure(
    bwrap: &mut Command,
    rules: &Rules,
    has_network: bool,
    inner: &Command,
    own: &Path,
) {
    // `--die-with-parent` would turn the TERM that lets a command clean up into a KILL. The first
    // process of the namespace stays in the group that accord ends, and takes all others with it.
    bwrap.args(["--unshare-user", "--unshare-pid", "--cap-drop", "ALL"]);
    if is_root() {
        // Without it root cannot start a sandbox inside this one, as Codex does.
        bwrap.args(["--cap-add", "CAP_SETFCAP"]);
    }
    bwrap.args((!has_network).then_some("--unshare-net"));
    bwrap.args(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]);
    let texts = texts_of(inner, own);
    for folder in PRIVATE.iter().filter_map(|folder| Path::new(folder).real_path().ok()) {
        bwrap.arg("--tmpfs").arg(&folder);
        for entry in named_entries(&folder, &texts) {
            bwrap.arg("--ro-bind-try").args([&entry, &entry]);
        }
    }
    for (path, right) in rules {
        bwrap.arg(match right {
            Right::Read => "--ro-bind-try",
            Right::Write if path.starts_with("/dev") => "--dev-bind-try",
            Right::Write => "--bind-try",
        });
        bwrap.args([path, path]);
    }
    bwrap.arg("--");
}

fn is_root() -> bool {
    #[cfg(target_os = "linux")]
    return Path::new("/proc/self")
        .metadata()
        .is_ok_and(|own| std::os::unix::fs::MetadataExt::uid(&own) == 0);
    #[cfg(not(target_os = "linux"))]
    return false;
}

/// All that can name a file which the command needs: its words, its folder and its environment.
fn texts_of(command: &Command, own: &Path) -> Vec<String> {
    let program = command.get_program();
    let set = command.get_envs().filter_map(|(_, value)| value);
    let words = command.get_args().chain(set).chain([program, own.as_os_str()]);
    let folder = command.get_current_dir().unwrap_or(Path::new("."));
    let real = [Path::new(program), folder].map(Path::real_path);
    (words.map(OsStr::to_owned))
        .chain(real.into_iter().flatten().map(OsString::from))
        .chain(std::env::vars_os().map(|(_, value)| value))
        .map(|text| text.to_string_lossy().into_owned())
        .collect()
}

/// The entries of `folder` that `texts` name. They stay readable, since a home, a tool or a script
/// may be there. Showing every entry would take a mount for each.
fn named_entries(folder: &Path, texts: &[String]) -> BTreeSet<PathBuf> {
    const MAX_NAME_BYTES: usize = 255;
    let prefix = format!("{}/", folder.display());
    let mut entries = BTreeSet::new();
    for rest in texts.iter().flat_map(|text| text.split(&prefix).skip(1)) {
        let longest = rest.split('/').next().unwrap_or_default();
        // In a list or a line for the shell, any of these may end the name or be part of it.
        let ends = longest.match_indices([':', ' ', '\n', '"', '\'', ';', ',', ')', '&', '|']);
        let ends = ends.map(|(at, _)| at).chain([longest.len()]);
        let names = ends.take_while(|end| *end <= MAX_NAME_BYTES).map(|end| &longest[..end]);
        let names = names.filter(|name| !["", ".", ".."].contains(name));
        entries.extend(names.map(|name| folder.join(name)));
    }
    entries.retain(|entry| entry.exists());
    entries
}

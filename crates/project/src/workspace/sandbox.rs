//! The sandbox that the settings ask for.

use std::path::{Path, PathBuf};

use accord_formats::sandbox::{SandboxMode, SandboxSettings};
use accord_git::Repo;
use accord_os::RealPath;
use accord_prove::sandbox::{self, Mechanism, Sandbox};

use crate::{Error, Result};

/// The next step on a system that has no sandbox.
pub(crate) const HOW_TO_GET_ONE: &str =
    "on Linux, install bubblewrap and allow user namespaces, or use a kernel that has Landlock";

/// The sandbox for commands in `folder`, a linked checkout of `repo`. They cannot write to the
/// repository or its other checkouts. It is [`Sandbox::OFF`] if `settings` say so, or under `auto`
/// if the system has none.
pub(crate) fn for_checkout(
    repo: &Repo,
    settings: &SandboxSettings,
    folder: &Path,
) -> Result<Sandbox> {
    let Some(mechanism) = mechanism(settings)? else { return Ok(Sandbox::OFF) };
    let sandbox = Sandbox::new(mechanism).map_err(|error| {
        Error::failed("cannot make a temporary folder", "check TMPDIR").because(error)
    })?;
    let mut protected = repo.work_trees()?;
    let main = protected.first().map_or(repo.common_dir(), PathBuf::as_path);
    let writable = Vec::from_iter(settings.writable.iter().filter_map(|path| resolve(path, main)));
    let own = folder.real_path().map_err(|error| Error::io("open", folder, error))?;
    protected.retain(|other| other.real_path().is_ok_and(|other| other != own));
    protected.push(repo.common_dir().to_owned());
    let sandbox = sandbox.for_checkout(&own).with_writable(writable).with_protected(protected);
    Ok(sandbox.with_network(settings.network))
}

/// What confines commands under `settings`. It is an error if they require what the system lacks.
pub(crate) fn mechanism(settings: &SandboxSettings) -> Result<Option<Mechanism>> {
    if settings.mode == SandboxMode::Off {
        return Ok(None);
    }
    let support = sandbox::detect()?;
    if support.mechanism.is_none() && settings.mode == SandboxMode::Required {
        let why = support.problems.join("; ");
        let message =
            format!("`sandbox.mode` is \"required\", and this system has no sandbox: {why}");
        return Err(Error::invalid(message, HOW_TO_GET_ONE));
    }
    Ok(support.mechanism.clone())
}

/// An entry of `sandbox.writable` as a full path. `None` if it needs a home and there is none.
fn resolve(written: &str, main: &Path) -> Option<PathBuf> {
    match Path::new(written).strip_prefix("~") {
        Ok(rest) => Some(std::env::home_dir()?.join(rest)),
        Err(_) => Some(main.join(written)),
    }
}

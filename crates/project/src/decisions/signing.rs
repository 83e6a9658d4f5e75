//! Signs decisions. It runs `ssh-keygen`, so that ssh-agent and hardware keys work.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use accord_formats::decision::{Decision, Via};
use accord_formats::signature::{Approver, NAMESPACE, signer};
use xshell::{Shell, cmd};

use crate::judge::gate;
use crate::{Error, ErrorKind, Project, Result};

/// Signs `decision` if a `key` is given or the policy has approvers. Refuses a signature that the
/// gate would not count.
pub(crate) fn sign_if_needed(
    project: &Project,
    mut decision: Decision,
    key: Option<&Path>,
) -> Result<Decision> {
    let approvers = gate::policy(project)?.approvers;
    let needs_approver = !approvers.is_empty() && decision.kind.takes_person();
    let names =
        approvers.iter().map(|approver| approver.name.as_str()).collect::<Vec<_>>().join(", ");
    let key = match key {
        Some(path) => Key::typed(project, path),
        None if !needs_approver => return Ok(decision),
        None => Key::of_git(project)?.ok_or_else(|| {
            let message = format!("this decision counts only if an approver signs it: {names}");
            Error::refused(
                message,
                "pass `--key FILE`, or set git's `user.signingkey` to an SSH key",
            )
        })?,
    };
    let signature = key.sign(&decision)?;
    if needs_approver && signer(&approvers, &decision.signed_bytes(), &signature).is_none() {
        let message =
            format!("{} is not the key of an approver, so the decision would not count", key.name);
        return Err(Error::refused(
            message,
            format!("the protected branch's approvers are: {names}"),
        ));
    }
    decision.signature = Some(signature);
    Ok(decision)
}

/// An SSH key as git takes it: a file, or a public key whose private half ssh-agent holds.
pub(crate) struct Key {
    /// What it is called in messages.
    name: String,
    source: Source,
}

enum Source {
    File(PathBuf),
    Public(String),
}

impl Key {
    /// The key that a command line names.
    pub(crate) fn typed(project: &Project, path: &Path) -> Self {
        let file = project.folder.join(path);
        Self { name: file.display().to_string(), source: Source::File(file) }
    }

    /// Git's `user.signingkey`, if that is set.
    pub(crate) fn of_git(project: &Project) -> Result<Option<Self>> {
        let Some(name) = project.repo.setting("user.signingkey")? else { return Ok(None) };
        let public = name.strip_prefix("key::").or(name.starts_with("ssh-").then_some(&name));
        let source = match (public, name.strip_prefix("~/").zip(std::env::home_dir())) {
            (Some(line), _) => Source::Public(line.to_owned()),
            (None, Some((below, home))) => Source::File(home.join(below)),
            // Git reads its own setting from the top of the work tree.
            (None, None) => Source::File(project.top()?.join(&name)),
        };
        Ok(Some(Self { name, source }))
    }

    /// The owner of this key as an approver called `name`.
    pub(crate) fn approver(&self, name: &str) -> Result<Approver> {
        let help = "name an SSH key's file: accord init --approver ~/.ssh/id_ed25519.pub";
        let unusable = || Error::invalid(format!("cannot use {} as an SSH key", self.name), help);
        let text = match &self.source {
            Source::Public(line) => line.clone(),
            Source::File(path) => {
                fs::read_to_string(path).map_err(|error| unusable().because(error))?
            }
        };
        Approver::from_key(name, &text).ok_or_else(unusable)
    }

    fn sign(&self, decision: &Decision) -> Result<String> {
        let help = "give an SSH private key, or a public one that ssh-agent holds; signing needs \
                    OpenSSH's ssh-keygen";
        let failed = || Error::failed(format!("cannot sign with {}", self.name), help);
        let mut public = tempfile::NamedTempFile::new().map_err(|error| failed().because(error))?;
        let path = match &self.source {
            Source::File(path) => path.clone(),
            Source::Public(line) => public
                .write_all(line.as_bytes())
                .map(|()| public.path().to_owned())
                .map_err(|error| failed().because(error))?,
        };
        if !path.is_file() {
            return Err(failed().because("there is no such file").with_kind(ErrorKind::Invalid));
        }
        log::debug!("signing with ssh-keygen and the key {}", path.display());
        let shell = Shell::new().map_err(|error| failed().because(error))?;
        if decision.via == Some(Via::Mcp) {
            // The terminal is the agent's screen, so no passphrase can be asked for there.
            shell.set_var("SSH_ASKPASS_REQUIRE", "force");
        }
        let output = cmd!(shell, "ssh-keygen -q -Y sign -n {NAMESPACE} -f {path}")
            .stdin(decision.signed_bytes())
            .ignore_status()
            .output()
            .map_err(|error| failed().because(error))?;
        // ssh-keygen ran, so the key is what is wrong.
        if !output.status.success() {
            return Err(failed()
                .because(String::from_utf8_lossy(&output.stderr).trim())
                .with_kind(ErrorKind::Invalid));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

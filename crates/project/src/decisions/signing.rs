//! Signs decisions. It runs `ssh-keygen`, so that ssh-agent and hardware keys work.

use std::io::Write;
use std::path::Path;

use accord_formats::decision::{Decision, DecisionKind};
use accord_formats::signature::{NAMESPACE, signer};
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
    let needs_no_approver =
        matches!(decision.kind, DecisionKind::Submit { .. } | DecisionKind::Rebase { .. });
    let names =
        approvers.iter().map(|approver| approver.name.as_str()).collect::<Vec<_>>().join(", ");
    // Git reads its own setting from the top of the work tree.
    let folder = if key.is_some() { Path::new("") } else { project.top()? };
    let key = match key {
        Some(path) => project.folder.join(path).to_string_lossy().into_owned(),
        None if approvers.is_empty() || needs_no_approver => return Ok(decision),
        None => project.repo.setting("user.signingkey")?.ok_or_else(|| {
            let message = format!("this decision counts only if an approver signs it: {names}");
            Error::refused(
                message,
                "pass `--key FILE`, or set git's `user.signingkey` to an SSH key",
            )
        })?,
    };
    let signature = sign(&key, folder, &decision.signed_bytes())?;
    if !approvers.is_empty()
        && !needs_no_approver
        && signer(&approvers, &decision.signed_bytes(), &signature).is_none()
    {
        let message =
            format!("{key} is not the key of an approver, so the decision would not count");
        return Err(Error::refused(
            message,
            format!("the protected branch's approvers are: {names}"),
        ));
    }
    decision.signature = Some(signature);
    Ok(decision)
}

/// The signature of `message`. `key` is as git takes it: a path from `folder`, or a public key
/// whose private half ssh-agent holds.
fn sign(key: &str, folder: &Path, message: &[u8]) -> Result<String> {
    let help = "give an SSH private key, or a public one that ssh-agent holds; signing needs \
                OpenSSH's ssh-keygen";
    let failed = || Error::failed(format!("cannot sign with {key}"), help);
    let literal = key.strip_prefix("key::").or(key.starts_with("ssh-").then_some(key));
    let mut public = tempfile::NamedTempFile::new().map_err(|error| failed().because(error))?;
    let path = match (literal, key.strip_prefix("~/").zip(std::env::home_dir())) {
        (Some(line), _) => public
            .write_all(line.as_bytes())
            .map(|()| public.path().to_owned())
            .map_err(|error| failed().because(error))?,
        (None, Some((below, home))) => home.join(below),
        (None, None) => folder.join(key),
    };
    if !path.is_file() {
        return Err(failed().because("there is no such file").with_kind(ErrorKind::Invalid));
    }
    log::debug!("signing with ssh-keygen and the key {}", path.display());
    let shell = Shell::new().map_err(|error| failed().because(error))?;
    let output = cmd!(shell, "ssh-keygen -q -Y sign -n {NAMESPACE} -f {path}")
        .stdin(message)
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

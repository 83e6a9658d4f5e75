//! Signing goes through `ssh-keygen`, so that ssh-agent and hardware keys work.

use std::io::Write;
use std::path::Path;

use accord_formats::decision::{Decision, DecisionKind};
use accord_formats::signature::{NAMESPACE, signer};
use xshell::{Shell, cmd};

use crate::judge::gate;
use crate::{Error, Project, Result};

/// Refuses a decision that the gate would not count.
pub(crate) fn signed(
    project: &Project,
    mut decision: Decision,
    key: Option<&Path>,
) -> Result<Decision> {
    let approvers = gate::policy(project)?.approvers;
    let is_anyones =
        matches!(decision.act, DecisionKind::Submit { .. } | DecisionKind::Rebase { .. });
    let names =
        approvers.iter().map(|approver| approver.name.as_str()).collect::<Vec<_>>().join(", ");
    // Git reads its own setting from the top of the work tree.
    let folder = if key.is_some() { Path::new("") } else { project.top()? };
    let key = match key {
        Some(path) => project.folder.join(path).to_string_lossy().into_owned(),
        None if approvers.is_empty() || is_anyones => return Ok(decision),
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
        && !is_anyones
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

/// `key` is as git takes it: a path, or a public key whose private half an agent holds.
fn sign(key: &str, folder: &Path, message: &[u8]) -> Result<String> {
    let failed = |cause: &dyn std::fmt::Display| {
        let help = "give an SSH private key, or a public one that ssh-agent holds; signing needs \
                    OpenSSH's ssh-keygen";
        Error::cannot(format!("cannot sign with {key}: {}", cause.to_string().trim()), help)
    };
    let literal = key.strip_prefix("key::").or(key.starts_with("ssh-").then_some(key));
    let mut public = tempfile::NamedTempFile::new().map_err(|error| failed(&error))?;
    let path = match (literal, key.strip_prefix("~/").zip(std::env::home_dir())) {
        (Some(line), _) => public
            .write_all(line.as_bytes())
            .map(|()| public.path().to_owned())
            .map_err(|error| failed(&error))?,
        (None, Some((below, home))) => home.join(below),
        (None, None) => folder.join(key),
    };
    if !path.is_file() {
        return Err(failed(&"there is no such file"));
    }
    let shell = Shell::new().map_err(|error| failed(&error))?;
    let output = cmd!(shell, "ssh-keygen -q -Y sign -n {NAMESPACE} -f {path}")
        .stdin(message)
        .ignore_status()
        .output()
        .map_err(|error| failed(&error))?;
    if !output.status.success() {
        return Err(failed(&String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

//! `init --approver`: lists the user's SSH key under `[[approvers]]`.

use std::path::{Path, PathBuf};

use accord_formats::config::{CONFIG_FILE, Config};
use accord_formats::signature::Approver;
use toml_edit::{ArrayOfTables, Item, Table, Value, value};

use super::toml_file::TomlFile;
use crate::decisions::signing::Key;
use crate::{Error, Project, Result};

/// What `init --approver` did.
pub struct ListedApprover {
    /// The name under which the key is listed.
    pub name: String,
    /// Whether it was not listed before.
    pub is_new: bool,
    /// The `--key` that a decision needs. `None` if git's `user.signingkey` is this key.
    pub key: Option<PathBuf>,
}

/// Lists the key `typed`, or else git's, in `file`. `settings` is what that file says so far.
pub(super) fn list(
    project: &Project,
    typed: Option<&Path>,
    settings: &Config,
    file: &mut TomlFile,
) -> Result<ListedApprover> {
    let name = project.user()?;
    let of_git = Key::of_git(project)?;
    let given = typed.map(|path| Key::typed(project, path));
    let key = given.as_ref().or(of_git.as_ref()).ok_or_else(|| {
        Error::invalid(
            "--approver needs a key, and git's `user.signingkey` is not set",
            "name one: accord init --approver ~/.ssh/id_ed25519.pub",
        )
    })?;
    let approver = key.approver(&name)?;
    let is_same = |other: &Approver| other.has_key_of(&approver);
    let is_gits = of_git.is_some_and(|own| own.approver(&name).is_ok_and(|own| is_same(&own)));
    // ssh-keygen signs with a `.pub` file too, if ssh-agent or the file beside it has the rest.
    let key = typed.filter(|_| !is_gits).map(Path::to_owned);
    if let Some(listed) = settings.approvers.iter().find(|other| is_same(other)) {
        return Ok(ListedApprover { name: listed.name.clone(), is_new: false, key });
    }
    let entry = Table::from_iter([("name", value(&name)), ("key", value(approver.key_line()))]);
    append(file, entry)?;
    Ok(ListedApprover { name, is_new: true, key })
}

fn append(file: &mut TomlFile, mut entry: Table) -> Result<()> {
    let document = &mut file.document;
    if let Some(Item::Value(Value::Array(list))) = document.get_mut("approvers") {
        list.push(entry.into_inline_table());
        return Ok(());
    }
    if !document.contains_key("approvers") {
        // The comments that end the file belong to the table above them.
        let comments = document.trailing().as_str().unwrap_or_default().trim_end().to_owned();
        let gap = if comments.is_empty() { "\n" } else { "\n\n" };
        entry.decor_mut().set_prefix(comments + gap);
        document.set_trailing("");
    }
    let list = document.entry("approvers").or_insert(ArrayOfTables::new().into());
    let list = list.as_array_of_tables_mut().ok_or_else(|| {
        let message = format!("`approvers` in {CONFIG_FILE} is not a list");
        Error::invalid(message, "fix it, then try again")
    })?;
    list.push(entry);
    Ok(())
}

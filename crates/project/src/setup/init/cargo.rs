//! Sets a Cargo project up so that `cargo xtask gate` runs accord.

use std::env;
use std::path::{Path, PathBuf};

use accord_formats::RepoPath;
use accord_gate::Snapshot;
use accord_os::RealPath;
use cargo_metadata::Metadata;
use serde_json::json;
use toml_edit::{Array, InlineTable};

use super::plan::Plan;
use super::toml_file::TomlFile;
use crate::workspace::cargo::{describe, within};
use crate::workspace::editor::Editor;
use crate::workspace::program;
use crate::workspace::templates::Templates;
use crate::{Error, Project, Result, Warning};

/// The alias that runs the installed `cargo-accord`.
const TO_PLUGIN: &str = "accord";
/// The alias that runs the project's `xtask` crate.
const TO_CRATE: &str = "run --quiet --package xtask --";

/// How `cargo xtask` reaches accord.
pub enum XtaskSetup {
    /// It does not: this is no Cargo project.
    NoCargo,
    /// Through an alias for the installed `cargo-accord`.
    Alias,
    /// Through an `xtask` crate that depends on accord.
    Crate,
    /// It does not yet: the project has an xtask of its own, which would need this dependency.
    Foreign(String),
}

/// The Cargo workspace that `init` was run in.
pub(super) struct Workspace {
    root: RepoPath,
    top: PathBuf,
    /// What `cargo metadata` says. `None` if it failed, which an alias can do without.
    metadata: Option<Metadata>,
}

impl Workspace {
    /// The nearest workspace, if any. With `is_needed`, a failure of `cargo metadata` is an error.
    pub(super) fn find(
        project: &Project,
        editor: &Editor,
        is_needed: bool,
    ) -> Result<Option<Self>> {
        let top = project.top()?.to_owned();
        let start = project.folder.real_path().unwrap_or_else(|_| top.clone());
        let nearest = start
            .ancestors()
            .filter_map(|folder| within(&top, folder))
            .find(|folder| top.join(folder.as_str()).join("Cargo.toml").is_file());
        let Some(folder) = nearest else { return Ok(None) };
        TomlFile::read(editor, &folder.join("Cargo.toml"))?;
        let metadata = describe(&top, &folder);
        let metadata = if is_needed { Some(metadata?) } else { metadata.ok() };
        let root = metadata.as_ref().and_then(|metadata| within(&top, &metadata.workspace_root));
        Ok(Some(Self { root: root.unwrap_or(folder), top, metadata }))
    }

    fn xtask(&self) -> Option<&cargo_metadata::Package> {
        self.metadata.as_ref()?.packages.iter().find(|package| package.name == "xtask")
    }

    /// The folders of each member's library and programs.
    pub(super) fn source_folders(&self) -> Vec<RepoPath> {
        let packages = self
            .metadata
            .iter()
            .flat_map(|metadata| &metadata.packages)
            .filter(|package| package.name != "xtask");
        let targets = packages.flat_map(|package| &package.targets);
        let shipped = targets.filter(|target| {
            !(target.is_test()
                || target.is_bench()
                || target.is_example()
                || target.is_custom_build())
        });
        shipped
            .filter_map(|target| within(&self.top, target.src_path.parent()?))
            .filter(|folder| !folder.is_root())
            .collect()
    }
}

/// Adds the alias to `plan` and, with `as_crate`, the `xtask` crate.
pub(super) fn set_up_xtask(
    project: &Project,
    editor: &Editor,
    templates: &Templates<'_>,
    workspace: Option<&Workspace>,
    as_crate: bool,
    plan: &mut Plan,
) -> Result<XtaskSetup> {
    if workspace.is_none() && !as_crate {
        return Ok(XtaskSetup::NoCargo);
    }
    let root = workspace.map(|workspace| workspace.root.clone()).unwrap_or_default();
    // Cargo prefers the older name if both exist.
    let older = root.join(".cargo/config");
    let path = if editor.disk.has(&older)? { older } else { root.join(".cargo/config.toml") };
    let mut settings = TomlFile::read(editor, &path)?.unwrap_or_else(|| TomlFile::empty(&path));
    let alias = settings.document.get("alias").and_then(|aliases| aliases.get("xtask"));
    let has_alias = alias.is_some();
    let is_plugin_alias = alias.and_then(|alias| alias.as_str()) == Some(TO_PLUGIN);
    let existing = workspace.and_then(Workspace::xtask);
    let depends_on_accord = existing.is_some_and(|xtask| {
        xtask.dependencies.iter().any(|dependency| dependency.name == "cargo-accord")
    });
    let has_folder = editor.disk.0.join(root.join("xtask").as_str()).exists();
    let (setup, command) = match (depends_on_accord, is_plugin_alias) {
        (true, _) if has_alias => return Ok(XtaskSetup::Crate),
        (true, _) => (XtaskSetup::Crate, TO_CRATE),
        _ if existing.is_some() || has_folder || (has_alias && !is_plugin_alias) => {
            return Ok(XtaskSetup::Foreign(dependency().to_string()));
        }
        _ if !as_crate => {
            plan.warnings.extend(missing_plugin(project.top()?));
            if is_plugin_alias {
                return Ok(XtaskSetup::Alias);
            }
            (XtaskSetup::Alias, TO_PLUGIN)
        }
        _ => {
            add_crate(editor, templates, &root, plan)?;
            let target = root.join("target");
            if !project.repo.ignores(target.join("debug").as_str()).unwrap_or(true) {
                plan.warnings.push(Warning::new(
                    format!("git does not ignore {target}/, where cargo will build the xtask"),
                    format!("add `/{target}` to .gitignore"),
                ));
            }
            (XtaskSetup::Crate, TO_CRATE)
        }
    };
    settings.set("alias", "xtask", command.into())?;
    plan.files.push(settings.finish());
    Ok(setup)
}

/// A warning if cargo will not find the program that the alias starts.
fn missing_plugin(top: &Path) -> Option<Warning> {
    let plugin = format!("cargo-accord{}", env::consts::EXE_SUFFIX);
    let cargo_home = env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cargo")));
    let is_there = program::exists(top, &plugin)
        || cargo_home.is_some_and(|home| program::exists(top, home.join("bin").join(&plugin)));
    (!is_there).then(|| {
        Warning::new(
            format!("`cargo xtask` needs {plugin}, which is not on PATH"),
            "put it there, or run `accord init --xtask` to build accord with the project",
        )
    })
}

/// The packages below `root` that stand alone. Cargo would refuse to build them once `root`
/// became a workspace that neither lists nor excludes them.
fn lone_packages(editor: &Editor, root: &RepoPath) -> Result<Array> {
    let files = editor.disk.list(&RepoPath::default())?;
    let manifests = files.iter().filter(|path| path.file_name() == "Cargo.toml");
    let mut folders: Vec<RepoPath> = manifests.map(RepoPath::parent).collect();
    folders.retain(|folder| folder != root && (root.is_root() || folder.is_within(root)));
    folders.sort();
    folders.dedup_by(|inner, outer| inner.is_within(outer));
    let depth = root.parts().filter(|part| !part.is_empty()).count();
    Ok(folders
        .iter()
        .map(|folder| folder.parts().skip(depth).collect::<Vec<_>>().join("/"))
        .collect())
}

fn add_crate(
    editor: &Editor,
    templates: &Templates<'_>,
    root: &RepoPath,
    plan: &mut Plan,
) -> Result<()> {
    let path = root.join("Cargo.toml");
    let mut manifest = TomlFile::read(editor, &path)?.unwrap_or_else(|| TomlFile::empty(&path));
    let is_new = manifest.document.is_empty();
    let was_workspace = manifest.document.contains_key("workspace");
    let workspace = manifest.table("workspace")?;
    if is_new {
        workspace.insert("resolver", toml_edit::value("3"));
    }
    let members =
        workspace.entry("members").or_insert(toml_edit::value(Array::new())).as_array_mut();
    let members = members.ok_or_else(|| {
        Error::invalid(format!("`members` in {path} is not a list"), "fix it, then try again")
    })?;
    if !members.iter().any(|member| matches!(member.as_str(), Some("xtask" | "*"))) {
        push_in_style(members, "xtask");
    }
    let lone = if was_workspace { Array::new() } else { lone_packages(editor, root)? };
    if !lone.is_empty() {
        workspace.insert("exclude", toml_edit::value(lone));
    }
    let dependency = dependency();
    if dependency.contains_key("path") {
        plan.warnings.push(Warning::new(
            "xtask depends on accord by a path on this machine, because that is where this accord \
             was built",
            "for your teammates, change it in xtask/Cargo.toml to a `git` or `version` dependency",
        ));
    }
    let values = json!({ "dependency": dependency.to_string() });
    plan.files
        .push((root.join("xtask/Cargo.toml"), templates.render("xtask-manifest.toml", &values)?));
    plan.files.push((root.join("xtask/src/main.rs"), templates.render("xtask-main.rs", &values)?));
    plan.files.push(manifest.finish());
    Ok(())
}

/// Appends `item`. In a list with one item on each line it gets a line too, after the last one's
/// comment.
fn push_in_style(list: &mut Array, item: &str) {
    let prefix = list.iter().last().and_then(|last| last.decor().prefix()?.as_str());
    let Some((_, indent)) = prefix.and_then(|prefix| prefix.rsplit_once('\n')) else {
        return list.push(item);
    };
    let before = format!("{}\n{indent}", list.trailing().as_str().unwrap_or_default().trim_end());
    list.push_formatted(toml_edit::Value::from(item).decorated(before, ""));
    list.set_trailing_comma(true);
    list.set_trailing("\n");
}

/// The dependency on this very build of accord: where `cargo install` took it from, or else its
/// source folder or version.
fn dependency() -> InlineTable {
    let installed = || {
        let record = std::fs::read_to_string(
            env::current_exe().ok()?.parent()?.with_file_name(".crates.toml"),
        )
        .ok()?;
        let line = record.lines().find(|line| line.starts_with("\"cargo-accord "))?;
        Some(line.split_once(" (")?.1.split_once(")\"")?.0.to_owned())
    };
    let source = installed().unwrap_or_default();
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    let entries = match (source.strip_prefix("git+").and_then(|url| url.rsplit_once('#')), checkout)
    {
        (Some((url, revision)), _) => {
            vec![("git", url.split('?').next().unwrap_or(url)), ("rev", revision)]
        }
        (None, Some(checkout)) if checkout.join("crates/cli/lib.rs").is_file() => {
            vec![("path", checkout.to_str().unwrap_or_default())]
        }
        _ => vec![("version", env!("CARGO_PKG_VERSION"))],
    };
    entries.into_iter().collect()
}

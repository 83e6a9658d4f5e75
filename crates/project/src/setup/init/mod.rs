//! `init`: writes `accord.toml`, sets up `cargo xtask` and installs the hooks. Every file is
//! planned before any is written, so that bad input changes nothing.

mod approver;
mod cargo;
mod plan;
mod toml_file;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use accord_formats::RepoPath;
use accord_formats::config::{CONFIG_FILE, Config};

use accord_gate::Snapshot;
pub use approver::ListedApprover;
pub use cargo::XtaskSetup;
use serde_json::json;
use toml_edit::Array;

use self::plan::Plan;
use self::toml_file::TomlFile;
use crate::hooks::{self, Outcome};
use crate::workspace::editor::Editor;
use crate::workspace::ignored::ignored_folders;
use crate::workspace::policy::config_path;
use crate::workspace::runners;
use crate::workspace::templates::Templates;
use crate::{Project, Result, Warning};
pub use accord_source::runner::Runner;

/// What `init` is asked to set up.
pub struct Options {
    /// Add an `xtask` crate that builds accord with the project, in place of an alias.
    pub xtask: bool,
    /// Install the git hooks.
    pub hooks: bool,
    /// Require a spec for every change to the source folders.
    pub strict: bool,
    /// List the user as an approver, with this SSH key or else with git's.
    pub approver: Option<Option<PathBuf>>,
}

/// What `init` did.
pub struct Initialized {
    /// The files that were created or edited.
    pub written: Vec<RepoPath>,
    /// The settings that a new `accord.toml` was given.
    pub settings: Option<Config>,
    /// The ways to run tests that a new `accord.toml` was written for.
    pub runners: Vec<Runner>,
    /// The project's own test command, such as `npm test`.
    pub own_command: Option<&'static str>,
    /// The user's entry among the approvers, if that was asked for.
    pub approver: Option<ListedApprover>,
    /// How `cargo xtask` reaches accord.
    pub xtask: XtaskSetup,
    /// What installing the hooks did, if that was asked for.
    pub hooks: Option<Outcome>,
    /// What the user should still look at.
    pub warnings: Vec<Warning>,
}

/// Sets the repository up. Settings that are there already are kept.
pub fn init(project: &Project, options: &Options) -> Result<Initialized> {
    let editor = project.editor()?;
    let templates = Templates::new(project, &editor.disk);
    let mut plan = Plan::default();
    let workspace = cargo::Workspace::find(project, &editor, options.xtask)?;
    let sources = if options.strict {
        source_folders(&editor, workspace.as_ref(), &mut plan)?
    } else {
        Array::new()
    };
    let mut settings = None;
    let mut runners = Vec::new();
    let mut own_command = None;
    match TomlFile::read(&editor, &config_path())? {
        None => {
            let found = runners::find(&editor.disk)?;
            let values = json!({
                "protected": protected_names(project)?.to_string(),
                "require_spec": sources.to_string(),
                "require_proof": "true",
                "proof_command": found.setting().map(|line| toml_edit::Value::from(line).to_string()),
                "package_runners": package_runners(&found),
            });
            runners = found.runners;
            if workspace.is_some() && !runners.contains(&Runner::CARGO) {
                runners.insert(0, Runner::CARGO);
            }
            own_command = runners::project_command(&editor.disk);
            let content = templates.render(CONFIG_FILE, &values)?;
            settings = Some(Config::parse(&content.as_str().into()).map_err(|problem| {
                let what = format!("settings that cannot be read ({})", problem.message);
                Templates::unusable(CONFIG_FILE, &what)
            })?);
            plan.files.push((config_path(), content));
        }
        Some(mut file) if !sources.is_empty() && editor.settings.gate.require_spec.is_empty() => {
            file.set("gate", "require_spec", sources.into())?;
            plan.files.push(file.finish());
        }
        Some(_) => {}
    }
    let known = settings.as_ref().unwrap_or(&editor.settings);
    let approver = (options.approver.as_ref())
        .map(|key| plan_approver(project, &editor, key.as_deref(), known, &mut plan))
        .transpose()?;
    let xtask = cargo::set_up_xtask(
        project,
        &editor,
        &templates,
        workspace.as_ref(),
        options.xtask,
        &mut plan,
    )?;
    plan.warnings.extend(ignored_folders(project, known)?);
    plan.warnings.extend(templates.unused_overrides()?);
    editor.write_together(&plan.files)?;
    Ok(Initialized {
        written: plan.files.into_iter().map(|(path, _)| path).collect(),
        settings,
        runners,
        own_command,
        approver,
        xtask,
        hooks: options.hooks.then(|| hooks::install(project, false)).transpose()?,
        warnings: plan.warnings,
    })
}

/// The names of the runners that packages have, as a list in a sentence.
fn package_runners(found: &runners::FoundRunners) -> String {
    let names = found.packages.iter().map(|package| package.command.runner.name());
    Vec::from_iter(BTreeSet::from_iter(names)).join(", ")
}

/// Adds the user to the approvers of the `accord.toml` that is planned, or else is on disk.
fn plan_approver(
    project: &Project,
    editor: &Editor,
    key: Option<&Path>,
    settings: &Config,
    plan: &mut Plan,
) -> Result<ListedApprover> {
    let path = config_path();
    let mut file = match plan.files.iter().find(|(planned, _)| *planned == path) {
        Some((_, text)) => TomlFile::parse(&path, text.as_str().into())?,
        None => TomlFile::read(editor, &path)?.unwrap_or_else(|| TomlFile::empty(&path)),
    };
    let approver = approver::list(project, key, settings, &mut file)?;
    if approver.is_new {
        plan.files.retain(|(planned, _)| *planned != path);
        plan.files.push(file.finish());
    }
    Ok(approver)
}

/// The default names, and the branch that this repository really works from if it is another.
fn protected_names(project: &Project) -> Result<Array> {
    let defaults = Config::default().gate.protected;
    let branches = project.repo.branches()?;
    let is_usual = |name: &str| matches!(name, "trunk" | "develop" | "development" | "dev");
    let remote_default = branches.iter().find(|branch| branch.is_remote_default);
    let own = if branches.iter().any(|branch| defaults.matches_branch(&branch.name)) {
        // A clone of a checkout takes whichever feature was checked out there for the default.
        remote_default.map(|branch| branch.name.clone()).filter(|name| is_usual(name))
    } else {
        let known =
            remote_default.or_else(|| branches.iter().find(|branch| is_usual(&branch.name)));
        known.map(|branch| branch.name.clone()).or(project.repo.current_branch()?)
    };
    let mut names: Array = defaults.written().collect();
    names.extend(own.filter(|name| !defaults.matches_branch(name)));
    Ok(names)
}

/// The patterns for `require_spec`: the folders that the project's source code seems to be in.
fn source_folders(
    editor: &Editor,
    workspace: Option<&cargo::Workspace>,
    plan: &mut Plan,
) -> Result<Array> {
    const USUAL: [&str; 9] =
        ["src", "lib", "app", "apps", "packages", "crates", "cmd", "internal", "pkg"];
    let mut folders: Vec<RepoPath> =
        workspace.map(cargo::Workspace::source_folders).unwrap_or_default();
    if folders.is_empty() {
        let files = editor.disk.list(&RepoPath::default())?;
        let is_source = |path: &&RepoPath| {
            let top = path.parts().next().unwrap_or_default();
            let is_python_package = path.file_name() == "__init__.py"
                && path.parent().as_str() == top
                && !top.starts_with("test");
            !path.parent().is_root() && (USUAL.contains(&top) || is_python_package)
        };
        folders.extend(
            files
                .iter()
                .filter(is_source)
                .filter_map(|path| path.parts().next())
                .map(RepoPath::listed),
        );
    }
    folders.sort();
    folders.dedup_by(|inner, outer| inner.is_within(outer));
    if folders.is_empty() {
        plan.warnings.push(Warning::new(
            "no source folder was found, so --strict guards src/",
            format!("correct `require_spec` in {CONFIG_FILE} if the code will lie elsewhere"),
        ));
        folders.push(RepoPath::listed("src"));
    }
    Ok(folders.iter().map(|folder| format!("{folder}/**")).collect())
}

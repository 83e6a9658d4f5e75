//! From a cited file to the cargo targets that build it.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;

use accord_gate::{Outcome, TestRun};
use cargo_metadata::{Metadata, MetadataCommand, Package, TargetKind};

use super::modules::{self, Module};
use crate::job::Job;
use crate::process::{self, Interrupted};
use crate::results::{from_process, not_run};

/// Why a test in a file that no target builds has no result.
pub(super) const NOT_BUILT: &str =
    "no cargo target builds this file: declare it with `mod`, or give it a target in Cargo.toml";

/// A target that cargo can build as a test binary. Variables call it a unit, as cargo does, since
/// `Target` is a cited test or check.
pub(super) struct BuildTarget {
    pub(super) workspace: PathBuf,
    pub(super) package: Rc<Package>,
    pub(super) target: cargo_metadata::Target,
    pub(super) modules: Vec<Module>,
}

impl BuildTarget {
    /// What picks the target on cargo's command line.
    pub(super) fn selector(&self) -> Vec<String> {
        match kind(&self.target) {
            "lib" => vec!["--lib".into()],
            kind => vec![format!("--{kind}"), self.target.name.clone()],
        }
    }

    /// Whether libtest runs it, which `harness = false` prevents. Cargo's metadata leaves that out.
    pub(super) fn has_libtest(&self) -> bool {
        let manifest = std::fs::read_to_string(&self.package.manifest_path).unwrap_or_default();
        let Ok(manifest) = manifest.parse::<toml_edit::DocumentMut>() else { return true };
        let section = manifest.get(kind(&self.target));
        let table = match kind(&self.target) {
            "lib" => section,
            _ => (0..).map_while(|index: usize| section?.get(index)).find(|table| {
                table.get("name").and_then(|name| name.as_str()) == Some(self.target.name.as_str())
            }),
        };
        table.and_then(|table| table.get("harness")?.as_bool()) != Some(false)
    }
}

fn kind(target: &cargo_metadata::Target) -> &'static str {
    match target.kind.first() {
        Some(TargetKind::Bin) => "bin",
        Some(TargetKind::Test) => "test",
        Some(TargetKind::Example) => "example",
        Some(TargetKind::Bench) => "bench",
        _ => "lib",
    }
}

/// A target that may compile a file, and the module that the file is in it.
pub(super) struct ModuleLocation {
    /// An index into `Locator::units`.
    pub(super) unit: usize,
    pub(super) module: Vec<String>,
    /// False if no `mod` line was seen, and only the file's path suggests the module.
    pub(super) is_declared: bool,
}

/// Finds the targets of files, and asks cargo about each workspace only once.
pub(super) struct Locator<'a> {
    job: &'a Job<'a>,
    pub(super) units: Vec<BuildTarget>,
    /// The modules that each file is, as indices into `units` and into that unit's `modules`.
    by_file: HashMap<PathBuf, Vec<(usize, usize)>>,
    /// By manifest: the packages whose targets are not in `units` yet, with their workspace.
    unwalked: BTreeMap<PathBuf, (PathBuf, Package)>,
    /// The manifests that cargo was asked about, each with the result for its tests if cargo could
    /// not read it.
    asked: BTreeMap<PathBuf, Option<TestRun>>,
}

impl<'a> Locator<'a> {
    pub(super) fn new(job: &'a Job<'a>) -> Self {
        Self {
            job,
            units: Vec::new(),
            by_file: HashMap::new(),
            unwalked: BTreeMap::new(),
            asked: BTreeMap::new(),
        }
    }

    /// Where `file`, whose links are resolved, is compiled. The inner error is the result of every
    /// test in it.
    pub(super) fn locations(
        &mut self,
        file: &Path,
    ) -> Result<Result<Vec<ModuleLocation>, TestRun>, Interrupted> {
        let folders =
            file.ancestors().skip(1).take_while(|folder| folder.starts_with(self.job.root));
        let nearest = folders.map(|folder| folder.join("Cargo.toml")).find(|it| it.is_file());
        if let Some(manifest) = &nearest {
            if let Some(failure) = self.open(manifest)? {
                return Ok(Err(failure));
            }
            let locations = self.declaring(file, Some(manifest));
            if !locations.is_empty() {
                return Ok(Ok(locations));
            }
        }
        // A target's `path` and a module's `#[path]` can lead out of their package.
        for manifest in self.all_manifests()? {
            self.open(&manifest)?;
        }
        let mut locations = self.declaring(file, None);
        if locations.is_empty() {
            locations = self.guessed(file, nearest.as_deref());
        }
        let why = match nearest {
            _ if !locations.is_empty() => return Ok(Ok(locations)),
            Some(_) => NOT_BUILT,
            None => "no Cargo.toml in the repository has a target that builds this file",
        };
        Ok(Err(not_run(Outcome::Absent, why)))
    }

    fn units_of(&self, manifest: Option<&Path>) -> impl Iterator<Item = (usize, &BuildTarget)> {
        let units = self.units.iter().enumerate();
        units.filter(move |(_, unit)| manifest.is_none_or(|it| unit.package.manifest_path == it))
    }

    /// The targets whose `mod` lines lead to `file`.
    fn declaring(&self, file: &Path, manifest: Option<&Path>) -> Vec<ModuleLocation> {
        let mut locations = Vec::new();
        for &(index, module) in self.by_file.get(file).into_iter().flatten() {
            let unit = &self.units[index];
            if manifest.is_none_or(|it| unit.package.manifest_path == it) {
                let module = unit.modules[module].path.clone();
                locations.push(ModuleLocation { unit: index, module, is_declared: true });
            }
        }
        // An example that borrows a file need not be built when a plain `cargo test` has it too.
        let is_tested = |location: &ModuleLocation| self.units[location.unit].target.test;
        if locations.iter().any(is_tested) {
            locations.retain(is_tested);
        }
        locations
    }

    /// The targets of which `file` would be a module if a macro declared it.
    fn guessed(&self, file: &Path, manifest: Option<&Path>) -> Vec<ModuleLocation> {
        let units = self.units_of(manifest).filter(|(_, unit)| unit.target.test);
        units
            .filter_map(|(index, unit)| {
                let module = modules::usual_path(unit.target.src_path.as_std_path(), file)?;
                Some(ModuleLocation { unit: index, module, is_declared: false })
            })
            .collect()
    }

    fn all_manifests(&self) -> Result<Vec<PathBuf>, Interrupted> {
        let mut git = Command::new("git");
        git.args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
        git.arg(":(glob)**/Cargo.toml").current_dir(self.job.root);
        let ran = process::capture(git, self.job.timeout())?;
        Ok(ran.stdout.split_terminator('\0').map(|path| self.job.root.join(path)).collect())
    }

    /// Adds the targets of the package at `manifest` to `units`, or says why cargo cannot read it.
    fn open(&mut self, manifest: &Path) -> Result<Option<TestRun>, Interrupted> {
        if !self.asked.contains_key(manifest) {
            let failure = self.ask_cargo(manifest)?;
            self.asked.insert(manifest.to_owned(), failure);
        }
        if let Some((workspace, package)) = self.unwalked.remove(manifest) {
            let package = Rc::new(package);
            for target in package.targets.iter().filter(|target| !target.is_custom_build()) {
                let modules = modules::of_crate(target.src_path.as_std_path());
                let files =
                    modules.iter().zip(0..).filter_map(|(it, at)| Some((it.file.clone()?, at)));
                for (file, module) in files {
                    self.by_file.entry(file).or_default().push((self.units.len(), module));
                }
                self.units.push(BuildTarget {
                    workspace: workspace.clone(),
                    package: Rc::clone(&package),
                    target: target.clone(),
                    modules,
                });
            }
        }
        Ok(self.asked.get(manifest).cloned().flatten())
    }

    fn ask_cargo(&mut self, manifest: &Path) -> Result<Option<TestRun>, Interrupted> {
        let mut cargo = Command::new("cargo");
        cargo.args(["metadata", "--no-deps", "--format-version", "1", "--color", "never"]);
        cargo.current_dir(manifest.parent().unwrap_or(self.job.root));
        let ran = process::capture(self.job.sandbox.confine(cargo), self.job.timeout())?;
        let Ok(Metadata { packages, workspace_root, .. }) = MetadataCommand::parse(&ran.stdout)
        else {
            return Ok(Some(from_process(&ran, Outcome::Broken, "cargo metadata", &ran.stderr)));
        };
        self.asked.entry(workspace_root.join("Cargo.toml").into()).or_default();
        for package in packages {
            let manifest = PathBuf::from(&package.manifest_path);
            let is_new = !self.units.iter().any(|unit| unit.package.id == package.id);
            self.asked.entry(manifest.clone()).or_default();
            if is_new && let Entry::Vacant(entry) = self.unwalked.entry(manifest) {
                entry.insert((workspace_root.clone().into(), package));
            }
        }
        Ok(None)
    }
}

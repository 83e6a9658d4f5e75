//! Builds that cargo wrongly takes for fresh.
//!
//! Cargo goes by modification times, which `mv`, `cp -p` and archives carry over from the past, and
//! does not tell apart checkouts that share a target folder. A binary built from other code must
//! not give results for this code.
//!
//! The layout of cargo's build folder differs between versions. Where the list of what a build
//! read is not found, every file of the checkout counts.

use std::cell::LazyCell;
use std::fs::{File, Metadata};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use accord_os::RealPath;
use cargo_metadata::{Artifact, BuildScript};

use super::modules;

/// The sources in `root` that an artifact which cargo reused may not have been built from.
pub(super) fn sources(
    artifacts: &[Artifact],
    scripts: &[BuildScript],
    workspace: &Path,
    root: &Path,
) -> Vec<PathBuf> {
    let mut stale = Vec::new();
    let in_checkout = LazyCell::new(|| backdated(root));
    let any_unnoticed = |built| in_checkout.iter().any(|file| file.is_unnoticed_by(built));
    for (artifact, output, built) in local_artifacts(artifacts, root).filter(|(it, ..)| it.fresh) {
        let crate_root = || artifact.target.src_path.as_std_path().real_path();
        let inputs = inputs(artifact, workspace);
        if inputs.is_none() && any_unnoticed(built) {
            stale.extend(crate_root());
        }
        let is_newer =
            |file: &PathBuf| file.metadata().is_ok_and(|it| accord_os::arrival_time(&it) > built);
        let inputs = inputs.unwrap_or_else(|| module_files(artifact));
        stale.extend(inputs.into_iter().filter(is_newer));
        let runs = scripts.iter().filter(|script| script.package_id == artifact.package_id);
        for script in runs.filter(|_| artifact.target.is_custom_build()) {
            let package = artifact.manifest_path.as_std_path().parent().unwrap_or(root);
            if has_missed_a_change(script, package).unwrap_or_else(|| any_unnoticed(built)) {
                stale.extend(crate_root());
            }
        }
        if let Some((file, text)) = stamp(output, built, root)
            && std::fs::read_to_string(file).ok() != Some(text)
        {
            stale.extend(crate_root());
        }
    }
    stale.retain(|file| file.starts_with(root));
    stale
}

/// Notes that `artifacts` were built from `root`.
pub(super) fn write_stamps(artifacts: &[Artifact], root: &Path) {
    let stamps = local_artifacts(artifacts, root)
        .filter_map(|(_, output, built)| stamp(output, built, root));
    for (file, text) in stamps {
        // Without its stamp an artifact is only built once more. A confined build may have left a
        // link in its place, which is not followed.
        let _ = std::fs::remove_file(&file);
        let _ = File::create_new(file).and_then(|mut file| file.write_all(text.as_bytes()));
    }
}

/// The artifacts of packages in `root`, each with its file and the time it was written.
fn local_artifacts<'a>(
    artifacts: &'a [Artifact],
    root: &Path,
) -> impl Iterator<Item = (&'a Artifact, &'a Path, SystemTime)> {
    artifacts.iter().filter(move |it| it.manifest_path.starts_with(root)).filter_map(|artifact| {
        let output = artifact.filenames.first()?.as_std_path();
        Some((artifact, output, output.metadata().ok()?.modified().ok()?))
    })
}

/// The path and text of the stamp that says from which checkout `output` was built. `None` if
/// `output` lies in the checkout itself.
fn stamp(output: &Path, built: SystemTime, root: &Path) -> Option<(PathBuf, String)> {
    let output = output.real_path().ok()?;
    let name = output.file_name().filter(|_| !output.starts_with(root))?;
    let nanos = built.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_nanos();
    let file = output.with_file_name(format!(".{}.accord", name.display()));
    Some((file, format!("1 {nanos} {}", root.display())))
}

/// Sets the modification time of `file` to now, so that cargo sees its change.
pub(super) fn touch(file: &Path) -> std::io::Result<()> {
    File::open(file)?.set_modified(SystemTime::now())
}

/// The files that rustc read for `artifact`. Cargo names a program by its copy, which has no
/// dep-info of rustc's beside it.
fn inputs(artifact: &Artifact, workspace: &Path) -> Option<Vec<PathBuf>> {
    let beside = artifact.filenames.iter().map(|output| {
        let stem = output.file_stem().unwrap_or_default();
        let stem =
            stem.strip_prefix("lib").filter(|_| artifact.executable.is_none()).unwrap_or(stem);
        output.with_file_name(format!("{stem}.d")).into_std_path_buf()
    });
    // A build script's copy has another name than its dep-info, in a folder of their own.
    let folder = artifact.filenames.first()?.parent().filter(|_| artifact.target.is_custom_build());
    let in_folder = folder.into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let in_folder = in_folder.map(|entry| entry.path());
    let mut lists =
        beside.chain(in_folder).filter(|file| file.extension().is_some_and(|it| it == "d"));
    lists.find_map(|file| {
        let inputs: Vec<_> =
            modules::compiled(&std::fs::read_to_string(file).ok()?, workspace).collect();
        // Cargo writes dep-info of its own, in which `compiled` finds nothing.
        (!inputs.is_empty()).then_some(inputs)
    })
}

/// The files of the crate's modules, which git may ignore, as it does generated code.
fn module_files(artifact: &Artifact) -> Vec<PathBuf> {
    let modules = modules::of_crate(artifact.target.src_path.as_std_path());
    modules.into_iter().filter_map(|module| module.file).collect()
}

/// Whether a file that the script depends on was put in place after it ran; `None` if what it
/// printed is not found.
fn has_missed_a_change(script: &BuildScript, package: &Path) -> Option<bool> {
    let printed = ["output", "run/stdout"].map(|name| script.out_dir.with_file_name(name));
    let printed = printed.iter().find(|file| file.is_file())?;
    let ran = printed.metadata().ok()?.modified().ok()?;
    let printed = std::fs::read(printed).ok()?;
    let printed = String::from_utf8_lossy(&printed);
    let conditions = printed.lines().filter_map(|line| {
        line.trim().strip_prefix("cargo:")?.trim_start_matches(':').strip_prefix("rerun-if-")
    });
    let conditions: Vec<&str> = conditions.collect();
    let named = conditions.iter().filter_map(|condition| condition.strip_prefix("changed="));
    // A script that names no condition depends on its whole package.
    let mut places = named.chain(conditions.is_empty().then_some("")).map(|it| package.join(it));
    Some(places.any(|place| backdated(&place).iter().any(|file| file.is_unnoticed_by(ran))))
}

/// A file whose modification time is older than its arrival.
struct Backdated {
    modified: SystemTime,
    arrived: SystemTime,
}

impl Backdated {
    fn is_unnoticed_by(&self, build: SystemTime) -> bool {
        self.modified <= build && build < self.arrived
    }
}

/// The backdated files at or below `place`, but for what git ignores there and cargo's own folders.
fn backdated(place: &Path) -> Vec<Backdated> {
    let mut walk = ignore::WalkBuilder::new(place);
    walk.hidden(false).ignore(false).filter_entry(|entry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        entry.file_name() != ".git" && !(is_folder && entry.path().join("CACHEDIR.TAG").exists())
    });
    let files = walk.build().flatten().filter_map(|entry| entry.path().metadata().ok());
    let dated = files.filter(Metadata::is_file).filter_map(|file| {
        Some(Backdated { modified: file.modified().ok()?, arrived: accord_os::arrival_time(&file) })
    });
    dated.filter(|file| file.modified < file.arrived).collect()
}

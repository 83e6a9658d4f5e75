//! Builds that cargo wrongly takes for fresh.
//!
//! Cargo goes by modification times, which `mv`, `cp -p` and archives carry over from the past, and
//! does not tell apart checkouts that share a target folder. A binary built from other code must
//! not speak for this code.

use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cargo_metadata::Artifact;

use super::modules;

/// The sources in `root` that an artifact which cargo reused may not have been built from.
pub(super) fn sources(artifacts: &[Artifact], workspace: &Path, root: &Path) -> Vec<PathBuf> {
    let mut stale = Vec::new();
    for (artifact, output, built) in own(artifacts, root).filter(|(it, ..)| it.fresh) {
        let is_newer = |file: &PathBuf| file.metadata().is_ok_and(|it| changed(&it) > built);
        stale.extend(inputs(artifact, output, workspace).into_iter().filter(is_newer));
        if let Some((file, text)) = stamp(output, built, root)
            && std::fs::read_to_string(file).ok() != Some(text)
        {
            stale.extend(artifact.target.src_path.canonicalize());
        }
    }
    stale.retain(|file| file.starts_with(root));
    stale
}

/// Notes that `artifacts` were built from `root`.
pub(super) fn claim(artifacts: &[Artifact], root: &Path) {
    let stamps = own(artifacts, root).filter_map(|(_, output, built)| stamp(output, built, root));
    for (file, text) in stamps {
        // Without its stamp an artifact is only built once more.
        let _ = std::fs::write(file, text);
    }
}

/// The artifacts of packages in `root`, each with its file and the time it was written.
fn own<'a>(
    artifacts: &'a [Artifact],
    root: &Path,
) -> impl Iterator<Item = (&'a Artifact, &'a Path, SystemTime)> {
    artifacts.iter().filter(move |it| it.manifest_path.starts_with(root)).filter_map(|artifact| {
        let output = artifact.filenames.first()?.as_std_path();
        Some((artifact, output, output.metadata().ok()?.modified().ok()?))
    })
}

/// The file that says whose `output` is, and its text; `None` if it lies in the checkout itself.
fn stamp(output: &Path, built: SystemTime, root: &Path) -> Option<(PathBuf, String)> {
    let output = output.canonicalize().ok()?;
    let name = output.file_name().filter(|_| !output.starts_with(root))?;
    let nanos = built.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_nanos();
    let file = output.with_file_name(format!(".{}.accord", name.display()));
    Some((file, format!("1 {nanos} {}", root.display())))
}

/// Gives `file` the time of its change, so that cargo sees it.
pub(super) fn touch(file: &Path) -> Result<(), String> {
    File::open(file).and_then(|it| it.set_modified(SystemTime::now())).map_err(|error| {
        format!(
            "cargo has not noticed that {} changed ({error}): run `cargo clean`",
            file.display()
        )
    })
}

fn inputs(artifact: &Artifact, output: &Path, workspace: &Path) -> Vec<PathBuf> {
    let stem = output.file_stem().unwrap_or_default().display().to_string();
    let stem = stem.strip_prefix("lib").filter(|_| artifact.executable.is_none()).unwrap_or(&stem);
    let in_deps = output.parent().is_some_and(|folder| folder.ends_with("deps"));
    match std::fs::read_to_string(output.with_file_name(format!("{stem}.d"))) {
        Ok(dep_info) if in_deps => modules::compiled(&dep_info, workspace).collect(),
        // Cargo names a program by its copy, which has no dep-info of rustc's beside it.
        _ => {
            let modules = modules::of_crate(artifact.target.src_path.as_std_path());
            modules.into_iter().filter_map(|module| module.file).collect()
        }
    }
}

#[cfg(unix)]
fn changed(metadata: &Metadata) -> SystemTime {
    use std::os::unix::fs::MetadataExt;
    let (seconds, nanos) = (metadata.ctime().try_into(), metadata.ctime_nsec().try_into());
    SystemTime::UNIX_EPOCH + std::time::Duration::new(seconds.unwrap_or(0), nanos.unwrap_or(0))
}

#[cfg(not(unix))]
fn changed(metadata: &Metadata) -> SystemTime {
    metadata.created().unwrap_or(SystemTime::UNIX_EPOCH)
}

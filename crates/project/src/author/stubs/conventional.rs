//! Where stubs go in a language whose runner finds test files by their names.

use accord_gate::read_or_empty;
use accord_source::stub::{Conventions, StubSite};
use accord_source::{Checkout, RepoPath};

use super::context::Context;
use super::destination::Destination;
use super::kind::StubKind;
use super::package::{self, Package};
use crate::{Result, Warning};

/// The test file that the request or the spec names, or else a new one beside the package's others.
pub(super) fn destination(
    kind: StubKind,
    conventions: &Conventions,
    context: &Context<'_>,
) -> Result<Destination> {
    let checkout =
        Checkout { files: &context.files, read: &|path| read_or_empty(&context.editor.disk, path) };
    let package_in = |folder: RepoPath| Package {
        name: (conventions.package_name)(checkout, &folder)
            .unwrap_or_else(|| if folder.is_root() { ".".into() } else { folder.to_string() }),
        folder,
        details: (),
    };
    let packages = Vec::from_iter(package_folders(kind, context).into_iter().map(package_in));
    let package = package::choose(&packages, kind, context)?;
    let is_own = |path: &&RepoPath| {
        package::owner(&packages, path).is_some_and(|owner| owner.folder == package.folder)
    };
    let tests = context.files.iter().filter(|path| kind.stub.is_test_file(path)).filter(is_own);
    let mut named = context.named.iter().filter(is_own);
    let file = package::named_file(&packages, package, kind, context);
    let site = StubSite {
        file: file.as_ref(),
        checkout,
        is_readable: &|path| context.read(path).is_ok(),
        folder: &package.folder,
        tests: &Vec::from_iter(tests),
        source: named.find(|path| kind.stub.fits(path) && !path.as_str().contains(['*', '{'])),
        stem: &context.stem,
    };
    let path = file.clone().unwrap_or_else(|| (conventions.new_file)(&site));
    let warning = (conventions.obstacle)(&site).map(|it| Warning::new(it.message, it.help));
    let old = context.read(&path)?.unwrap_or_default();
    let frame = (conventions.frame)(&site, &path, old.as_str());
    Ok(Destination { path, frame, registration: None, warnings: Vec::from_iter(warning) })
}

fn package_folders(kind: StubKind, context: &Context<'_>) -> Vec<RepoPath> {
    let manifests = context.files.iter().filter(|path| kind.stub.is_manifest(path));
    let mut folders: Vec<RepoPath> = manifests.map(RepoPath::parent).collect();
    folders.sort();
    folders.dedup();
    let is_elsewhere = |out: &RepoPath| !folders.iter().any(|folder| out.is_within(folder));
    // Tests run without a manifest too.
    if folders.is_empty() || context.out.as_ref().is_some_and(is_elsewhere) {
        folders.push(RepoPath::default());
    }
    folders
}

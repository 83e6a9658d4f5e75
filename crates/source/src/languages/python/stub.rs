//! pytest stubs, which go with the package's other tests and are named as those are.

use toml_edit::DocumentMut;

use super::runner::is_named_as_test;
use crate::descriptor::Checkout;
use crate::descriptor::stub::{
    Conventions, Obstacle, Placement, Stub, StubSite, commonest, usual_folder,
};
use crate::path::RepoPath;

pub(super) const STUB: Stub = Stub {
    name: "pytest",
    template_name: "stub-pytest.py",
    template: include_str!("stub-pytest.py.jinja"),
    extensions: &["py"],
    usual_endings: ".py",
    manifests: &["pyproject.toml", "pytest.ini", "setup.cfg", "setup.py", "tox.ini"],
    signs: &[],
    name_prefix: "test_",
    is_named_as_test,
    imported_test_function: |_| None,
    placement: Placement::Conventional(Conventions {
        package_name,
        obstacle,
        ..Conventions::with(new_file)
    }),
};

fn package_name(checkout: Checkout<'_>, folder: &RepoPath) -> Option<String> {
    Some(pyproject(checkout, folder)?.get("project")?.get("name")?.as_str()?.to_owned())
}

fn new_file(site: &StubSite<'_>) -> RepoPath {
    let name = match commonest(site.tests.iter().map(|path| path.stem().starts_with("test_"))) {
        Some(false) => format!("{}_test.py", site.stem),
        _ => format!("test_{}.py", site.stem),
    };
    let searched = first_test_path(site.checkout, site.folder);
    let is_searched = |path: &&RepoPath| searched.as_ref().is_none_or(|it| path.is_within(it));
    let tests: Vec<_> = site.tests.iter().copied().filter(is_searched).collect();
    let usual = usual_folder(&tests, site.source.filter(is_searched));
    usual.or(searched).unwrap_or_else(|| site.folder.join("tests")).join(&name)
}

fn obstacle(site: &StubSite<'_>) -> Option<Obstacle> {
    let settings = site.folder.join("pyproject.toml");
    let is_valid = (site.is_readable)(&settings) && pyproject(site.checkout, site.folder).is_some();
    (!is_valid).then(|| Obstacle {
        message: format!("{settings} is not valid TOML, so its `testpaths` was not read"),
        help: "fix it; pytest needs to read it too",
    })
}

fn pyproject(checkout: Checkout<'_>, folder: &RepoPath) -> Option<DocumentMut> {
    checkout.text(folder, "pyproject.toml").parse().ok()
}

/// The first folder in pytest's `testpaths` setting.
fn first_test_path(checkout: Checkout<'_>, folder: &RepoPath) -> Option<RepoPath> {
    let from_ini = |name: &str| {
        let text = checkout.text(folder, name);
        let mut lines = text.lines().skip_while(|line| !line.starts_with("testpaths"));
        let first = lines.next()?.split_once(['=', ':'])?.1;
        let more = lines.take_while(|line| line.starts_with([' ', '\t']));
        Some([first].into_iter().chain(more).flat_map(str::split_whitespace).next()?.to_owned())
    };
    let from_toml = || {
        let settings = pyproject(checkout, folder)?;
        let pytest = settings.get("tool")?.get("pytest")?;
        let paths = pytest.get("ini_options").unwrap_or(pytest).get("testpaths")?;
        let first = paths.as_str().or_else(|| paths.get(0)?.as_str())?;
        Some(first.split_whitespace().next()?.to_owned())
    };
    let first = (from_ini("pytest.ini").or_else(from_toml))
        .or_else(|| from_ini("tox.ini").or_else(|| from_ini("setup.cfg")))?;
    folder.resolve(&first).filter(|path| !first.contains(['*', '?']) && path.extension() != "py")
}

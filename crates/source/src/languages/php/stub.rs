//! PHPUnit stubs, which go with the package's other tests.

use super::finder::{DIALECT, SYNTAX};
use crate::descriptor::stub::{Conventions, Frame, Placement, Stub, StubSite, commonest};
use crate::languages::braces::class_frame;
use crate::path::RepoPath;

pub(super) const STUB: Stub = Stub {
    name: "phpunit",
    template_name: "stub-phpunit.php",
    template: include_str!("stub-phpunit.php.jinja"),
    extensions: &["php"],
    usual_endings: ".php",
    manifests: &["composer.json", "phpunit.xml", "phpunit.xml.dist"],
    signs: &[],
    name_prefix: "test_",
    is_named_as_test: |path| path.stem().ends_with("Test"),
    imported_test_function: |_| None,
    placement: Placement::Conventional(Conventions { frame, ..Conventions::with(new_file) }),
};

fn new_file(site: &StubSite<'_>) -> RepoPath {
    let usual = commonest(site.tests.iter().map(|test| test.parent()));
    usual
        .unwrap_or_else(|| site.folder.join("tests"))
        .join(&format!("{}Test.php", site.class_name()))
}

fn frame(site: &StubSite<'_>, file: &RepoPath, text: &str) -> Frame {
    let package = site.declared_beside(file, "namespace").unwrap_or_default();
    Frame { package, ..class_frame(file, text, &SYNTAX, &DIALECT) }
}

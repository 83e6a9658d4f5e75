//! Go stubs, which go beside the code that they test.

use super::finder::is_test_file;
use crate::descriptor::stub::{Conventions, Frame, Placement, Stub, StubSite, commonest};
use crate::path::RepoPath;

pub(super) const STUB: Stub = Stub {
    name: "go",
    template_name: "stub-go.go",
    template: include_str!("stub-go.go.jinja"),
    extensions: &["go"],
    usual_endings: ".go",
    manifests: &["go.mod"],
    signs: &[],
    name_prefix: "Test_",
    is_named_as_test: is_test_file,
    imported_test_function: |_| None,
    placement: Placement::Conventional(Conventions { frame, ..Conventions::with(new_file) }),
};

fn new_file(site: &StubSite<'_>) -> RepoPath {
    let usual = || commonest(site.tests.iter().map(|test| test.parent()));
    let folder = site.source.map(RepoPath::parent).or_else(usual);
    folder.as_ref().unwrap_or(site.folder).join(&format!("{}_test.go", site.stem))
}

fn frame(site: &StubSite<'_>, file: &RepoPath, _: &str) -> Frame {
    let by_folder = || match file.parent().file_name().replace(|c: char| !c.is_alphanumeric(), "") {
        name if name.starts_with(char::is_alphabetic) => name,
        _ => "main".to_owned(),
    };
    Frame {
        package: site.declared_beside(file, "package").unwrap_or_else(by_folder),
        ..Frame::default()
    }
}

//! GoogleTest and Catch2 stubs, which go with the project's other tests.

use super::runner::MANIFEST;
use crate::descriptor::stub::{Conventions, Frame, Obstacle, Placement, Stub, StubSite, commonest};
use crate::path::RepoPath;

pub(super) const GOOGLE_TEST: Stub = Stub {
    name: "gtest",
    template_name: "stub-gtest.cc",
    template: include_str!("stub-gtest.cc.jinja"),
    extensions: &["cc", "cpp", "cxx"],
    usual_endings: ".cc or .cpp",
    manifests: &[MANIFEST],
    signs: &["gtest"],
    name_prefix: "",
    is_named_as_test: |path| path.stem().to_lowercase().contains("test"),
    imported_test_function: |_| None,
    placement: Placement::Conventional(Conventions {
        obstacle,
        frame: |site, _, _| frame(site, "gtest/gtest.h"),
        ..Conventions::with(new_file)
    }),
};

pub(super) const CATCH2: Stub = Stub {
    name: "catch2",
    template_name: "stub-catch2.cpp",
    template: include_str!("stub-catch2.cpp.jinja"),
    signs: &["catch2"],
    placement: Placement::Conventional(Conventions {
        obstacle,
        frame: |site, _, _| frame(site, catch2_header(site)),
        ..Conventions::with(new_file)
    }),
    ..GOOGLE_TEST
};

/// The tests of the whole project, since each of its folders may have a `CMakeLists.txt`.
fn all_tests<'a>(site: &StubSite<'a>) -> impl Iterator<Item = &'a RepoPath> {
    let is_own = |path: &&RepoPath| {
        !path.parts().any(|it| ["third_party", "vendor", "external"].contains(&it))
    };
    site.checkout.files.iter().filter(|path| GOOGLE_TEST.is_test_file(path)).filter(is_own)
}

fn new_file(site: &StubSite<'_>) -> RepoPath {
    let folder = commonest(all_tests(site).map(RepoPath::parent));
    let extension = commonest(all_tests(site).chain(site.source).map(RepoPath::extension));
    let name = format!("{}_test.{}", site.stem, extension.unwrap_or("cc"));
    folder.unwrap_or_else(|| site.folder.join("tests")).join(&name)
}

fn obstacle(site: &StubSite<'_>) -> Option<Obstacle> {
    let file = site.file.cloned().unwrap_or_else(|| new_file(site));
    let mut lists = file.ancestors().map(|folder| site.checkout.text(&folder, MANIFEST));
    (!lists.any(|text| text.contains(file.stem()) || text.contains("GLOB"))).then(|| Obstacle {
        message: format!("no {MANIFEST} names {file}, so its tests are not built"),
        help: "add it to the sources of a test program",
    })
}

/// Version 2 is one header.
fn catch2_header(site: &StubSite<'_>) -> &'static str {
    let included = |test| {
        let text = (site.checkout.read)(test);
        ["catch2/catch.hpp", "catch.hpp"].into_iter().find(|header| text.contains(header))
    };
    all_tests(site).find_map(included).unwrap_or("catch2/catch_test_macros.hpp")
}

fn frame(site: &StubSite<'_>, library: &'static str) -> Frame {
    Frame { class: site.class_name(), library, ..Frame::default() }
}

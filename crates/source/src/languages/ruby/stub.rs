//! RSpec and minitest stubs, which go in `spec` and `test`.

use crate::descriptor::stub::{Conventions, Frame, Placement, Stub, StubSite};
use crate::path::RepoPath;

pub(super) const RSPEC: Stub = Stub {
    name: "rspec",
    template_name: "stub-rspec.rb",
    template: include_str!("stub-rspec.rb.jinja"),
    extensions: &["rb"],
    usual_endings: ".rb",
    manifests: &["Gemfile", ".rspec", "*.gemspec"],
    signs: &["rspec"],
    name_prefix: "",
    is_named_as_test: |path| path.stem().ends_with("_spec"),
    imported_test_function: |_| None,
    placement: Placement::Conventional(Conventions {
        frame: |site, _, _| frame(site, "spec", &["rails_helper", "spec_helper"], ""),
        ..Conventions::with(|site| new_file(site, "spec"))
    }),
};

pub(super) const MINITEST: Stub = Stub {
    name: "minitest",
    template_name: "stub-minitest.rb",
    template: include_str!("stub-minitest.rb.jinja"),
    signs: &["minitest", "rails"],
    name_prefix: "test_",
    is_named_as_test: |path| {
        path.stem().ends_with("_test")
            || (path.stem().starts_with("test_") && path.stem() != "test_helper")
    },
    placement: Placement::Conventional(Conventions {
        frame: |site, _, _| frame(site, "test", &["test_helper"], "minitest/autorun"),
        ..Conventions::with(|site| new_file(site, "test"))
    }),
    ..RSPEC
};

fn new_file(site: &StubSite<'_>, kind: &str) -> RepoPath {
    site.folder.join(kind).join(&format!("{}_{kind}.rb", site.stem))
}

/// A new file requires the first of `helpers` that `folder` has, or else `library`.
fn frame(
    site: &StubSite<'_>,
    folder: &str,
    helpers: &[&'static str],
    library: &'static str,
) -> Frame {
    let exists = |name: &&str| site.checkout.has(&site.folder.join(folder), &format!("{name}.rb"));
    let library = helpers.iter().copied().find(exists).unwrap_or(library);
    Frame { class: site.class_name(), library, ..Frame::default() }
}

//! Stubs for xUnit, NUnit and MSTest, which go in a project that has one of them.

use super::finder::{DIALECT, SYNTAX};
use super::runner::is_project;
use crate::descriptor::stub::{Conventions, Frame, Obstacle, Placement, Stub, StubSite};
use crate::languages::braces::class_frame;
use crate::path::RepoPath;

pub(super) const STUB: Stub = Stub {
    name: "csharp",
    template_name: "stub-csharp.cs",
    template: include_str!("stub-csharp.cs.jinja"),
    extensions: &["cs"],
    usual_endings: ".cs",
    manifests: &["*.csproj", "*.sln", "*.slnx"],
    signs: &[],
    name_prefix: "",
    is_named_as_test: |path| path.stem().ends_with("Test") || path.stem().ends_with("Tests"),
    imported_test_function: |_| None,
    placement: Placement::Conventional(Conventions {
        obstacle,
        frame,
        ..Conventions::with(new_file)
    }),
};

/// What a project's file calls each library, and its namespace.
const LIBRARIES: [(&str, &str); 3] = [
    ("xunit", "Xunit"),
    ("nunit", "NUnit.Framework"),
    ("mstest", "Microsoft.VisualStudio.TestTools.UnitTesting"),
];

/// The projects that have tests, each with the namespace of its library.
fn test_projects<'a>(site: &StubSite<'a>) -> Vec<(&'a RepoPath, &'static str)> {
    let with_library = |project: &'a RepoPath| {
        let text = (site.checkout.read)(project).to_lowercase();
        Some((project, LIBRARIES.iter().find(|(name, _)| text.contains(name))?.1))
    };
    site.checkout.files.iter().filter(|it| is_project(it)).filter_map(with_library).collect()
}

/// The tests of `Shop` are in a project such as `Shop.Tests`.
fn new_file(site: &StubSite<'_>) -> RepoPath {
    let rank = |(project, _): &(&RepoPath, _)| {
        (
            project.parent() != *site.folder,
            !project.stem().starts_with(site.folder.file_name()),
            project.stem().len(),
        )
    };
    let folder = test_projects(site).into_iter().min_by_key(rank).map(|(it, _)| it.parent());
    folder.as_ref().unwrap_or(site.folder).join(&format!("{}Tests.cs", site.class_name()))
}

fn obstacle(site: &StubSite<'_>) -> Option<Obstacle> {
    test_projects(site).is_empty().then(|| Obstacle {
        message: "no project mentions xUnit, NUnit or MSTest".into(),
        help: "make one with `dotnet new xunit`, and move the stubs there",
    })
}

fn frame(site: &StubSite<'_>, file: &RepoPath, text: &str) -> Frame {
    let own = test_projects(site).into_iter().rfind(|(it, _)| file.is_within(&it.parent()));
    let by_project = own.map_or("Tests", |(project, _)| project.stem()).replace(['-', ' '], "_");
    Frame {
        package: site.declared_beside(file, "namespace").unwrap_or(by_project),
        library: own.map_or(LIBRARIES[0].1, |(_, library)| library),
        ..class_frame(file, text, &SYNTAX, &DIALECT)
    }
}

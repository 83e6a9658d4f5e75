//! JUnit stubs, which go in `src/test`, in the package of the code that they test.

use super::{java, kotlin};
use crate::descriptor::stub::{Conventions, Frame, Placement, Stub, StubSite, commonest};
use crate::languages::braces::class_frame;
use crate::path::RepoPath;

pub(super) const JAVA: Stub = Stub {
    name: "java",
    template_name: "stub-java.java",
    template: include_str!("stub-java.java.jinja"),
    extensions: &["java"],
    usual_endings: ".java",
    manifests: &["pom.xml", "build.gradle", "build.gradle.kts"],
    signs: &[],
    name_prefix: "",
    is_named_as_test: |path| path.stem().ends_with("Test") || path.stem().ends_with("Tests"),
    imported_test_function: |text| text.lines().any(imports_test).then_some("Test"),
    placement: Placement::Conventional(Conventions {
        frame,
        ..Conventions::with(|site| new_file(site, "java", "java"))
    }),
};

pub(super) const KOTLIN: Stub = Stub {
    name: "kotlin",
    template_name: "stub-kotlin.kt",
    template: include_str!("stub-kotlin.kt.jinja"),
    signs: &["kotlin-maven-plugin", "kotlin(\"", "jetbrains.kotlin.jvm", "plugins.kotlin"],
    extensions: &["kt"],
    usual_endings: ".kt",
    placement: Placement::Conventional(Conventions {
        frame,
        ..Conventions::with(|site| new_file(site, "kotlin", "kt"))
    }),
    ..JAVA
};

/// The packages that have `@Test`, each with what shows in a build file that a project has it.
const LIBRARIES: [(&str, &[&str]); 3] = [
    ("org.junit.jupiter.api", &["jupiter", "useJUnitPlatform"]),
    ("kotlin.test", &["kotlin(\"test", "kotlin-test"]),
    ("org.junit", &["junit:junit", "<artifactId>junit<"]),
];

fn imports_test(line: &str) -> bool {
    let name = line
        .trim_start_matches('\u{feff}')
        .trim()
        .trim_end_matches(';')
        .strip_prefix("import ")
        .unwrap_or_default();
    let package = name.strip_suffix(".Test").or(name.strip_suffix(".*"));
    LIBRARIES.iter().any(|(library, _)| package == Some(library))
}

fn new_file(site: &StubSite<'_>, language: &str, extension: &str) -> RepoPath {
    let mirrored = site.source.and_then(|source| {
        let folder = source.parent();
        let (module, rest) = folder.as_str().split_once("src/main/")?;
        RepoPath::parse(&format!("{module}src/test/{rest}"))
    });
    let folder = mirrored.or_else(|| commonest(site.tests.iter().map(|test| test.parent())));
    let folder = folder.unwrap_or_else(|| site.folder.join("src/test").join(language));
    folder.join(&format!("{}Test.{extension}", site.class_name()))
}

fn frame(site: &StubSite<'_>, file: &RepoPath, text: &str) -> Frame {
    let around = match file.extension() {
        "kt" => class_frame(file, text, &kotlin::SYNTAX, &kotlin::DIALECT),
        _ => class_frame(file, text, &java::SYNTAX, &java::DIALECT),
    };
    let read = site.checkout.read;
    let imported = |text: &str| {
        LIBRARIES.iter().find(|(library, _)| text.contains(&format!("import {library}.")))
    };
    let required = || {
        let builds =
            file.ancestors().flat_map(|it| JAVA.manifests.iter().map(move |name| it.join(name)));
        let builds = String::from_iter(builds.map(|it| read(&it)));
        LIBRARIES.iter().find(|(_, signs)| signs.iter().any(|sign| builds.contains(sign)))
    };
    let in_others = || site.tests.iter().find_map(|test| imported(&read(test)));
    let (library, _) = imported(text).or_else(in_others).or_else(required).unwrap_or(&LIBRARIES[0]);
    let folder = file.parent();
    let by_path = folder.parts().skip_while(|part| !["java", "kotlin"].contains(part)).skip(1);
    let package =
        site.declared_beside(file, "package").unwrap_or_else(|| Vec::from_iter(by_path).join("."));
    Frame { package, library, ..around }
}

//! Vitest and Jest stubs, which go with the package's other tests and are named as those are.

use serde_json::Value;

use crate::descriptor::Checkout;
use crate::descriptor::stub::{
    Conventions, Obstacle, Placement, Stub, StubSite, commonest, usual_folder,
};
use crate::path::RepoPath;

pub(super) const VITEST: Stub = Stub {
    name: "vitest",
    template_name: "stub-vitest.ts",
    template: include_str!("stub-vitest.ts.jinja"),
    // The template has an `import`, which `.cjs` and `.cts` files cannot have.
    extensions: &["js", "jsx", "mjs", "ts", "tsx", "mts"],
    usual_endings: ".ts or .js",
    manifests: &["package.json"],
    signs: &["vitest"],
    name_prefix: "",
    is_named_as_test,
    imported_test_function,
    placement: Placement::Conventional(Conventions {
        package_name,
        obstacle,
        ..Conventions::with(new_file)
    }),
};

pub(super) const JEST: Stub = Stub {
    name: "jest",
    template_name: "stub-jest.ts",
    template: include_str!("stub-jest.ts.jinja"),
    extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"],
    signs: &["\"jest\"", "react-scripts"],
    placement: Placement::Conventional(Conventions { package_name, ..Conventions::with(new_file) }),
    ..VITEST
};

fn is_named_as_test(path: &RepoPath) -> bool {
    // What lies in `e2e` is for a browser's runner.
    (path.stem().ends_with(".test") || path.stem().ends_with(".spec"))
        && !path.parts().any(|part| part == "e2e")
}

fn package_name(checkout: Checkout<'_>, folder: &RepoPath) -> Option<String> {
    let manifest: Value = serde_json::from_str(&checkout.text(folder, "package.json")).ok()?;
    Some(manifest["name"].as_str()?.to_owned())
}

fn new_file(site: &StubSite<'_>) -> RepoPath {
    let StubSite { checkout, folder, tests, source, stem, .. } = *site;
    let is_typed = checkout.has(folder, "tsconfig.json")
        || source.is_some_and(|path| path.extension().contains("ts"));
    let kind = commonest(tests.iter().filter_map(|path| path.stem().rsplit('.').next()));
    let extension = commonest(tests.iter().map(|path| path.extension().trim_end_matches('x')));
    usual_folder(tests, source).unwrap_or_else(|| folder.join("tests")).join(&format!(
        "{}.{}.{}",
        stem.replace('_', "-"),
        kind.unwrap_or("test"),
        extension.unwrap_or(if is_typed { "ts" } else { "js" })
    ))
}

fn obstacle(site: &StubSite<'_>) -> Option<Obstacle> {
    let mut manifests =
        site.folder.upwards().map(|above| site.checkout.text(&above, "package.json"));
    (!manifests.any(|text| text.contains("vitest"))).then(|| Obstacle {
        message: "the stubs are for vitest, which no package.json around them mentions".into(),
        help: "run `npm install --save-dev vitest`, or write your runner's stub in \
               .accord/templates/stub-vitest.ts",
    })
}

/// `test` or `it`, if a script has bound that name: importing it again would be an error.
fn imported_test_function(script: &str) -> Option<&'static str> {
    let mut bindings = String::new();
    let mut is_open = false;
    for line in script.trim_start_matches('\u{feff}').lines() {
        let starts = ["import ", "import{", "const ", "export const "];
        if is_open || starts.iter().any(|start| line.starts_with(start)) {
            let end = line.find(['"', '\'', '=']);
            bindings.extend([&line[..end.unwrap_or(line.len())], " "]);
            is_open = end.is_none();
        }
    }
    let words: Vec<&str> = (bindings.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .filter(|word| !word.is_empty())
        .chain([""])
        .collect();
    let is_bound = |name: &&str| words.windows(2).any(|pair| pair[0] == *name && pair[1] != "as");
    ["test", "it"].into_iter().find(is_bound)
}

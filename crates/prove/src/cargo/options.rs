//! `proof.cargo_args`, fitted to the packages that are built.

use cargo_metadata::Package;

use super::locate::BuildTarget;

/// The arguments for one `cargo test`.
pub(super) struct Options {
    /// What follows `cargo test`.
    pub(super) cargo: Vec<String>,
    /// What the user put after `--`.
    pub(super) libtest: Vec<String>,
}

impl Options {
    pub(super) fn new(configured: &[String], units: &[&BuildTarget]) -> Self {
        let mut words = configured.iter().map(String::as_str);
        let mut cargo: Vec<String> = Vec::new();
        while let Some(word) = words.next() {
            let features = match word {
                "--" => break,
                "-q" | "--quiet" => continue,
                "-F" | "--features" => words.next(),
                _ => word.strip_prefix("--features=").or_else(|| word.strip_prefix("-F")),
            };
            let Some(features) = features else {
                cargo.push(word.to_owned());
                continue;
            };
            // Cargo refuses a feature of a package that it was not asked to build.
            let is_known = |feature: &&str| {
                takes_all(configured) || units.iter().any(|unit| has(&unit.package, feature))
            };
            let features = features.split([',', ' ']).filter(is_known);
            cargo.extend(features.map(|feature| format!("--features={feature}")));
        }
        let mut picks: Vec<Vec<String>> = units.iter().map(|unit| unit.selector()).collect();
        if !takes_all(configured) {
            picks.extend(units.iter().map(|unit| vec!["-p".into(), spec(&unit.package)]));
        }
        picks.sort();
        picks.dedup();
        picks.retain(|pick| !cargo.windows(pick.len()).any(|given| given == pick));
        cargo.extend(picks.into_iter().flatten());
        Self { cargo, libtest: words.map(str::to_owned).collect() }
    }
}

/// Whether `configured` makes cargo run more binaries than the one that it is asked for.
pub(super) fn picks_targets(configured: &[String]) -> bool {
    const PICKS: [&str; 8] =
        ["-p", "--package", "--all-targets", "--lib", "--bin", "--test", "--example", "--bench"];
    let mut words = configured.iter().take_while(|word| *word != "--");
    takes_all(configured) || words.any(|word| PICKS.iter().any(|pick| word.starts_with(pick)))
}

fn takes_all(configured: &[String]) -> bool {
    configured.iter().any(|word| word == "--workspace" || word == "--all")
}

/// How `-p` names a package: with its version, since it may depend on another release of itself.
fn spec(package: &Package) -> String {
    format!("{}@{}", package.name, package.version)
}

fn has(package: &Package, feature: &str) -> bool {
    let Some((owner, _)) = feature.split_once('/') else {
        return package.features.contains_key(feature);
    };
    let owner = owner.trim_end_matches('?');
    package.name.as_str() == owner
        || package.dependencies.iter().any(|it| it.rename.as_ref().unwrap_or(&it.name) == owner)
}

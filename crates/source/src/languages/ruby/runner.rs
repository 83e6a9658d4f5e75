//! Finds out whether RSpec or minitest runs a project's tests, and whether through Bundler.

use crate::descriptor::Checkout;
use crate::descriptor::runner::{Runner, RunnerCommand, RunnerSearch, Runners};
use crate::path::RepoPath;

pub(super) const RUNNERS: Runners = Runners {
    find,
    stands_alone: |search, folder| search.checkout.has(folder, "Gemfile"),
    environment: &[("ACCORD_RUBY_REPORT", include_str!("report.rb"))],
    runner_files: &[".rspec"],
    ..Runners::MAKE_ONLY
};

/// How many test files are read to see which runner they are for.
const SAMPLES: usize = 5;

/// The files in which the package in `folder` names its gems, and the start of its tests.
fn signs(checkout: Checkout<'_>, folder: &RepoPath) -> String {
    let is_manifest = |file: &&RepoPath| {
        (file.file_name() == "Gemfile" || file.extension() == "gemspec") && file.parent() == *folder
    };
    let in_folder = |name: &str| {
        let all = checkout.below(&folder.join(name)).iter().filter(|it| it.extension() == "rb");
        all.clone().filter(|it| it.stem().ends_with("helper")).chain(all).take(SAMPLES)
    };
    let files = checkout
        .below(folder)
        .iter()
        .filter(is_manifest)
        .chain(in_folder("spec"))
        .chain(in_folder("test"));
    String::from_iter(files.map(checkout.read)).to_lowercase()
}

fn find(search: &RunnerSearch<'_>, folder: &RepoPath) -> Option<RunnerCommand> {
    let checkout = search.checkout;
    let signs = signs(checkout, folder);
    let has_rspec = checkout.has(folder, ".rspec") || signs.contains("rspec");
    let has_minitest = signs.contains("minitest") || signs.contains("rails/test_help");
    let tests = folder.join("test");
    let mut cited = search.cited.iter().filter(|it| it.extension() == "rb" && it.is_within(folder));
    let cites_minitest = cited.clone().next().is_some() && cited.all(|it| it.is_within(&tests));
    let bundler = if checkout.has(folder, "Gemfile") { "bundle exec " } else { "" };
    let (runner, line) = if has_minitest && (!has_rspec || cites_minitest) {
        ("minitest", r#"ruby -Ilib -Itest -Ispec -e "$ACCORD_RUBY_REPORT" minitest {junit}"#)
    } else if signs.contains("rspec_junit_formatter") {
        ("rspec", "rspec --format progress --format RspecJunitFormatter --out {junit}")
    } else if has_rspec {
        ("rspec", r#"ruby -e "$ACCORD_RUBY_REPORT" rspec {junit}"#)
    } else {
        return None;
    };
    Some(RunnerCommand {
        runner: Runner::new(runner),
        line: [bundler, line].concat(),
        file_arguments: " {files}",
        select: |_| None,
    })
}

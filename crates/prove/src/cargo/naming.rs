//! Which of a binary's tests a citation means.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use accord_formats::RepoPath;
use accord_gate::{Outcome, Target, TestRun};
use accord_source::{TestState, definitions, rust};

use super::build::Binary;
use super::locate::{BuildTarget, ModuleLocation, NOT_BUILT};
use super::modules;
use crate::results::not_run;

/// A cited test in one of the targets that may build its file.
pub(super) struct CitedTest<'a> {
    pub(super) target: &'a Target,
    pub(super) is_declared: bool,
    pub(super) file: PathBuf,
    /// The modules from the crate's root to the test, and then its name.
    pub(super) path: Vec<String>,
    /// How much of `path` leads to the file.
    pub(super) file_depth: usize,
}

impl<'a> CitedTest<'a> {
    pub(super) fn new(
        target: &'a Target,
        file: &Path,
        location: &ModuleLocation,
        name: &[&str],
    ) -> Self {
        Self {
            target,
            is_declared: location.is_declared,
            file: file.to_owned(),
            path: (location.module.iter().cloned())
                .chain(name.iter().map(|it| (*it).to_owned()))
                .collect(),
            file_depth: location.module.len(),
        }
    }

    /// Whether it is cited by the runner's own name, since no finder sees it.
    pub(super) fn is_case(&self) -> bool {
        matches!(self.target, Target::Case { .. })
    }

    pub(super) fn is_doc_test(&self) -> bool {
        self.is_case()
            && self
                .path
                .last()
                .is_some_and(|it| rust::has_doc_test(&modules::source(&self.file), it))
    }
}

/// For each of `cited` the names in `listed` that must all pass, or why there are none.
pub(super) fn in_binary<'a>(
    unit: &BuildTarget,
    binary: &Binary,
    listed: &'a [String],
    cited: &[CitedTest<'_>],
) -> Vec<Result<Vec<&'a str>, TestRun>> {
    let mut names = Names {
        unit,
        binary,
        listed: BTreeMap::new(),
        modules: BTreeMap::new(),
        defined: BTreeMap::new(),
    };
    for module in &unit.modules {
        names.modules.entry(&module.path).or_default().extend(&module.file);
    }
    for name in listed {
        names.listed.entry(name.replace("r#", "")).or_default().push(name);
    }
    let refusal = |(outcome, why): (Outcome, String)| TestRun {
        command: format!("{} -- --list", binary.command_line),
        ..not_run(outcome, why)
    };
    cited.iter().map(|cited| names.resolve(cited).map_err(refusal)).collect()
}

/// The tests of one binary, as libtest lists them and as its sources define them.
struct Names<'a, 'b> {
    unit: &'b BuildTarget,
    binary: &'b Binary,
    /// libtest's spellings of each name.
    listed: BTreeMap<String, Vec<&'a str>>,
    /// The files of each module; none for `mod name { … }`.
    modules: BTreeMap<&'b [String], Vec<&'b PathBuf>>,
    /// The full names of each file's tests.
    defined: BTreeMap<PathBuf, HashSet<String>>,
}

impl<'a> Names<'a, '_> {
    fn resolve(&mut self, cited: &CitedTest<'_>) -> Result<Vec<&'a str>, (Outcome, String)> {
        const HINT: &str = "if it needs a feature, turn that on in `proof.cargo_args`";
        let name = cited.path.join("::");
        if !self.binary.sources.contains(&cited.file) {
            return Err(if cited.is_declared {
                (Outcome::CompiledOut, format!("a `cfg` leaves its file out of the build; {HINT}"))
            } else {
                (Outcome::Absent, NOT_BUILT.to_owned())
            });
        }
        // A name that leads into another file is that file's to answer for.
        let is_elsewhere =
            |depth| self.modules.get(&cited.path[..depth]).is_some_and(|it| !it.is_empty());
        let is_here = match cited.is_case() {
            true => !(cited.file_depth + 1..=cited.path.len()).any(is_elsewhere),
            false => self.defines(&cited.file, &cited.path[cited.file_depth..]),
        };
        if !is_here {
            return Err((Outcome::Absent, "its file defines no such test".to_owned()));
        }
        let found = match self.listed.get(&name) {
            Some(same) if same.len() > 1 => {
                return Err((Outcome::Ambiguous, format!("the binary has `{name}` twice")));
            }
            Some(same) => same.clone(),
            None => self.cases(cited, &name),
        };
        if found.is_empty() {
            let why = format!("its file is built, but the binary has no test `{name}`; {HINT}");
            return Err((Outcome::CompiledOut, why));
        }
        match self.file_with_same_test(cited) {
            Some(other_file) => {
                let other_file =
                    other_file.strip_prefix(&self.unit.workspace).unwrap_or(&other_file).display();
                Err((Outcome::Ambiguous, format!("{other_file} defines `{name}` too: rename one")))
            }
            None => Ok(found),
        }
    }

    /// The cases of the test `name`, which rstest and test-case turn into a module. A module that
    /// the source declares has none.
    fn cases(&self, cited: &CitedTest<'_>, name: &str) -> Vec<&'a str> {
        if self.modules.contains_key(&cited.path[..]) {
            return Vec::new();
        }
        let prefix = format!("{name}::");
        let below = self.listed.range(prefix.clone()..);
        let cases = below.take_while(|(case, _)| case.starts_with(&prefix));
        cases.flat_map(|(_, spellings)| spellings).copied().collect()
    }

    /// Another file of the binary that gives a test the same name, under some `cfg`.
    fn file_with_same_test(&mut self, cited: &CitedTest<'_>) -> Option<PathBuf> {
        (0..cited.path.len()).find_map(|depth| {
            let (module, rest) = cited.path.split_at(depth);
            let mut files = self.modules.get(module)?.clone().into_iter();
            let other_file = files.find(|file| {
                **file != cited.file
                    && self.binary.sources.contains(*file)
                    && self.defines(file, rest)
            });
            other_file.cloned()
        })
    }

    fn defines(&mut self, file: &Path, path: &[String]) -> bool {
        let defined = self.defined.entry(file.to_owned()).or_insert_with(|| {
            let all = definitions(&RepoPath::listed("lib.rs"), &modules::source(file));
            let tests = all.iter().flatten().filter(|it| it.state != TestState::NotATest);
            tests.map(|test| test.full_name()).collect()
        });
        defined.contains(&path.join("::"))
    }
}

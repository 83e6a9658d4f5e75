//! Which files a case can be from. Reports name a whole path, a suffix of one, or nothing.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use accord_source::report::{Case, Location, ReportNaming, path_suffixes};

use super::test_files::TestFiles;

/// An index into `Origins::all`.
pub(super) type OriginId = usize;

/// Something that a report can say about where a case is from.
pub(super) struct Origin {
    /// A suffix of the path of a file or package. `None` stands for the cases that name no file.
    pub(super) suffix: Option<String>,
    /// The files that it fits, as indices into `TestFiles::files`.
    pub(super) files: Vec<usize>,
}

/// Every origin that one of the test files has.
pub(super) struct Origins<'a> {
    sources: &'a TestFiles<'a>,
    pub(super) all: Vec<Origin>,
    /// For each file its origins, those that name the most of its path first.
    pub(super) of_file: Vec<Vec<OriginId>>,
    by_language: BTreeMap<&'static str, LanguageOrigins>,
}

/// The origins of one language's files, by the ways in which a case can name them.
struct LanguageOrigins {
    naming: &'static dyn ReportNaming,
    by_path: HashMap<String, OriginId>,
    by_module: HashMap<String, Vec<OriginId>>,
    /// That of the cases which name no file, if the language has such.
    unknown: Option<OriginId>,
    /// Cases in a row share their path, and making one relative can take a look at the disk.
    last_path: RefCell<(String, Option<OriginId>)>,
}

impl<'a> Origins<'a> {
    pub(super) fn new(sources: &'a TestFiles<'a>) -> Self {
        let mut all = Vec::new();
        let mut of_file = Vec::new();
        let mut by_language = BTreeMap::new();
        for (index, file) in sources.files.iter().enumerate() {
            let known = by_language.entry(file.language.name).or_insert_with(|| LanguageOrigins {
                naming: file.naming,
                by_path: HashMap::new(),
                by_module: HashMap::new(),
                unknown: file.naming.may_omit_file().then(|| add(&mut all, None)),
                last_path: RefCell::default(),
            });
            let suffixes = path_suffixes(sources.reported_path(file));
            let mut own = Vec::from_iter(suffixes.map(|suffix| known.origin(suffix, &mut all)));
            own.extend(known.unknown);
            own.iter().for_each(|&id| all[id].files.push(index));
            of_file.push(own);
        }
        Self { sources, all, of_file, by_language }
    }

    /// What `case` names, read in the way of each language.
    pub(super) fn of_case(&self, case: &Case<'_>) -> Vec<OriginId> {
        let mut found = Vec::new();
        for known in self.by_language.values() {
            known.naming.locations(case, &mut |location| match location {
                Location::File(path) => found.extend(known.of_path(path, self.sources)),
                Location::Module(name) => {
                    found.extend(known.by_module.get(name).into_iter().flatten())
                }
                Location::Unknown => found.extend(known.unknown),
            });
        }
        found
    }

    /// The origins of the cases that name no file.
    pub(super) fn unknown(&self) -> impl Iterator<Item = OriginId> {
        self.by_language.values().filter_map(|known| known.unknown)
    }
}

impl LanguageOrigins {
    /// The origin with this suffix, which is added to `all` if it is new.
    fn origin(&mut self, suffix: &str, all: &mut Vec<Origin>) -> OriginId {
        *self.by_path.entry(suffix.to_owned()).or_insert_with(|| {
            let id = add(all, Some(suffix.to_owned()));
            if let Some(module) = self.naming.module_name(suffix) {
                self.by_module.entry(module).or_default().push(id);
            }
            id
        })
    }

    fn of_path(&self, path: &str, sources: &TestFiles<'_>) -> Option<OriginId> {
        let mut last = self.last_path.borrow_mut();
        if last.0 != path {
            *last = (path.to_owned(), self.by_path.get(&sources.relative(path)).copied());
        }
        last.1
    }
}

fn add(all: &mut Vec<Origin>, suffix: Option<String>) -> OriginId {
    all.push(Origin { suffix, files: Vec::new() });
    all.len() - 1
}

//! Which files a case can be from. Reports name a whole path, the end of one, or nothing.

use std::cell::RefCell;
use std::collections::HashMap;

use super::dialect::{self, Dialect};
use super::report::Case;
use super::sources::Sources;

/// An index into `Origins::all`.
pub(super) type OriginId = usize;

/// The origin of a script's case that names no file.
pub(super) const UNNAMED: OriginId = 0;

/// Something that a report can say about where a case is from.
#[derive(Default)]
pub(super) struct Origin {
    /// The end of a file's path, or in Go of a package's.
    pub(super) end: String,
    /// The files that have this end, as indices into `Sources::files`.
    pub(super) files: Vec<usize>,
}

pub(super) struct Origins<'a> {
    sources: &'a Sources<'a>,
    pub(super) all: Vec<Origin>,
    /// For each file its origins, those that name the most of its path first.
    pub(super) of_file: Vec<Vec<OriginId>>,
    by_path: HashMap<String, OriginId>,
    by_package: HashMap<String, OriginId>,
    /// By pytest's spelling, `tests.test_login`.
    by_module: HashMap<String, Vec<OriginId>>,
    /// Cases in a row share their path, and making one relative can take a look at the disk.
    last_path: RefCell<(String, Option<OriginId>)>,
}

impl<'a> Origins<'a> {
    pub(super) fn new(sources: &'a Sources<'a>) -> Self {
        let mut origins = Self {
            sources,
            all: vec![Origin::default()],
            of_file: Vec::new(),
            by_path: HashMap::new(),
            by_package: HashMap::new(),
            by_module: HashMap::new(),
            last_path: RefCell::default(),
        };
        for (number, file) in sources.files.iter().enumerate() {
            let dialect = Dialect::of(&file.path);
            let whole = match dialect {
                Dialect::Go => sources.go_package(&file.path),
                _ => file.path.to_string(),
            };
            let mut own =
                Vec::from_iter(dialect::ends(&whole).map(|end| origins.add(dialect, end)));
            own.extend((dialect == Dialect::Script).then_some(UNNAMED));
            own.iter().for_each(|&id| origins.all[id].files.push(number));
            origins.of_file.push(own);
        }
        origins
    }

    fn add(&mut self, dialect: Dialect, end: &str) -> OriginId {
        let known = if dialect == Dialect::Go { &mut self.by_package } else { &mut self.by_path };
        *known.entry(end.to_owned()).or_insert_with(|| {
            let id = self.all.len();
            self.all.push(Origin { end: end.to_owned(), files: Vec::new() });
            if let Some(module) = end.strip_suffix(".py") {
                self.by_module.entry(module.replace('/', ".")).or_default().push(id);
            }
            id
        })
    }

    /// What `case` names, read in the way of each dialect.
    pub(super) fn of_case(&self, case: &Case<'_>) -> Vec<OriginId> {
        let mut found = Vec::new();
        match dialect::script_file(case) {
            Some(path) => found.extend(self.of_path(path)),
            None => found.push(UNNAMED),
        }
        if case.file.is_none() && !self.by_module.is_empty() {
            let dotted = if case.class.is_empty() { case.name } else { case.class };
            let ends = dotted.match_indices('.').map(|(at, _)| at).chain([dotted.len()]);
            let modules = ends.take_while(|end| *end <= MAX_PATH_BYTES).map(|end| &dotted[..end]);
            found.extend(modules.filter_map(|module| self.by_module.get(module)).flatten());
        }
        // The suite has the import path, and the class often only its end.
        let suite = case.suites.last().filter(|name| !name.is_empty());
        found.extend(self.by_package.get(suite.map_or(case.class, String::as_str)));
        found
    }

    fn of_path(&self, path: &str) -> Option<OriginId> {
        let mut last = self.last_path.borrow_mut();
        if last.0 != path {
            *last = (path.to_owned(), self.by_path.get(&self.sources.relative(path)).copied());
        }
        last.1
    }
}

/// No system has longer paths.
const MAX_PATH_BYTES: usize = 4096;

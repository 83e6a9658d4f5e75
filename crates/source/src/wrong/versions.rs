//! The wrong versions of a change, in the order in which they are tried.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use super::code::{ChangedFile, Code, Owner};
use super::flips::{Flipped, flips_at};
use super::hunks::{hunks, line_number, short_diff};
use crate::descriptor::{Language, Rewrite, SourceFile, Splice};
use crate::languages::LANGUAGES;
use crate::lexer::Tokens;
use crate::path::RepoPath;

/// A larger file is generated or is data. It is only put back as a whole.
const MAX_EDITED_BYTES: usize = 1 << 20;
const MAX_SINGLE_FUNCTIONS: usize = 10;
const MAX_FLIPS: usize = 12;
const MAX_HUNKS: usize = 8;

/// How a version is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VersionKind {
    /// Changed functions skip their work, and return some value.
    Emptied,
    /// The whole change is undone. That takes more than edits, so the caller writes this one.
    OldCode,
    /// A condition, comparison or constant is flipped, or a hunk is undone.
    SmallEdit,
    /// The functions for which no value could be made panic, and the others are emptied. A test that
    /// passes depends on none of them.
    Panics,
}

/// One wrong version.
#[derive(Clone, Debug)]
pub struct Version {
    /// How it is wrong.
    pub kind: VersionKind,
    /// Indices into [`WrongVersions::edits`], the most telling first.
    edits: Vec<usize>,
}

/// A wrong version, written out.
pub struct Applied {
    /// The files that differ from the real code.
    pub files: Vec<(RepoPath, Vec<u8>)>,
    /// What is wrong, such as "`lock` does nothing".
    pub what: String,
    /// The file and line of its first edit.
    pub place: (RepoPath, usize),
    /// That edit as a few lines of a diff.
    pub diff: String,
}

/// One wrong thing in one file.
struct Edit {
    file: usize,
    /// The start of its description: a function's name, or nothing.
    subject: String,
    /// Ways to write it. The first is in use, and is dropped if it does not compile.
    rewrites: Vec<Rewrite>,
    /// The edit whose place it takes once that has no way left.
    instead_of: Option<usize>,
}

/// All the wrong versions of one change.
pub struct WrongVersions {
    files: Vec<ChangedFile>,
    edits: Vec<Edit>,
    functions: Vec<ChangedFunction>,
    /// Each with whether the tests name the function around it.
    flips: Vec<(bool, Flipped, usize)>,
    undone_hunks: Vec<usize>,
    new_names: HashSet<String>,
}

/// The edits of one changed function.
struct ChangedFunction {
    name: String,
    is_named_by_tests: bool,
    harmless: usize,
    other: Option<usize>,
    panic: Option<usize>,
}

impl WrongVersions {
    /// The wrong versions of `files`. Those of a function in `named_by_tests` come first.
    pub fn new(files: Vec<ChangedFile>, named_by_tests: &HashSet<String>) -> Self {
        let mut all = Self {
            files: Vec::new(),
            edits: Vec::new(),
            functions: Vec::new(),
            flips: Vec::new(),
            undone_hunks: Vec::new(),
            new_names: HashSet::new(),
        };
        let size = |file: &ChangedFile| file.new.len().max(file.old.as_ref().map_or(0, Vec::len));
        let editable =
            || files.iter().enumerate().filter(|(_, file)| size(file) <= MAX_EDITED_BYTES);
        for &language in LANGUAGES {
            let own = editable().filter(|(_, file)| Language::of(&file.path) == Some(language));
            all.add_language(language, &Vec::from_iter(own), named_by_tests);
        }
        for (index, file) in editable().filter(|(_, file)| Language::of(&file.path).is_none()) {
            all.add_hunks(index, file);
        }
        all.functions.sort_by_key(|function| !function.is_named_by_tests);
        // Prose is the least likely to be what a test depends on.
        all.undone_hunks.sort_by_key(|&edit| files[all.edits[edit].file].path.is_markdown());
        all.flips.sort_by_key(|&(is_named, flipped, _)| (!is_named, flipped));
        Self { files, ..all }
    }

    fn add_edit(
        &mut self,
        file: usize,
        subject: &str,
        rewrites: Vec<Rewrite>,
        instead_of: Option<usize>,
    ) -> usize {
        self.edits.push(Edit { file, subject: subject.to_owned(), rewrites, instead_of });
        self.edits.len() - 1
    }

    /// Adds the edits of `files`, which come with their indices. They are read together, so that a
    /// function which has only moved from one to another does not count as changed.
    fn add_language(
        &mut self,
        language: &'static Language,
        files: &[(usize, &ChangedFile)],
        named_by_tests: &HashSet<String>,
    ) {
        let old = Vec::from_iter(
            files.iter().map(|(_, it)| (&it.path, it.old.as_deref().unwrap_or_default())),
        );
        let new = Vec::from_iter(files.iter().map(|(_, it)| (&it.path, &it.new[..])));
        let (old_tokens, new_tokens) = (tokens_of(&old), tokens_of(&new));
        let (old, new) = (sources(&old, &old_tokens), sources(&new, &new_tokens));
        let codes = Vec::from_iter(new.iter().map(|file| Code::read(language, file, &new)));
        // How many more functions with each hash there are now than before.
        let mut added = HashMap::<u64, i32>::new();
        codes.iter().flat_map(Code::hashes).for_each(|hash| *added.entry(hash).or_default() += 1);
        let mut old_names = HashSet::new();
        for code in old.iter().map(|file| Code::read(language, file, &[])) {
            code.hashes().into_iter().for_each(|hash| *added.entry(hash).or_default() -= 1);
            old_names.extend(code.names());
        }
        for ((&(index, _), old), code) in files.iter().zip(&old).zip(codes) {
            self.new_names.extend(code.names().filter(|name| !old_names.contains(name)));
            let is_changed =
                Vec::from_iter(code.hashes().iter().map(|hash| added.get(hash) > Some(&0)));
            let lines =
                Vec::from_iter(hunks(old.bytes, code.file.bytes).into_iter().map(|it| it.new));
            self.add_flips(index, &code, &lines, &is_changed, named_by_tests);
            for (function, _) in code.functions.into_iter().zip(is_changed).filter(|(_, is)| *is) {
                let subject = match function.name.as_str() {
                    "" => "an unnamed function ".to_owned(),
                    name => format!("`{name}` "),
                };
                let harmless = self.add_edit(index, &subject, function.harmless, None);
                let other = Some(function.other).filter(|other| !other.is_empty());
                let other = other.map(|other| self.add_edit(index, &subject, other, None));
                let panic = function
                    .panic
                    .map(|it| self.add_edit(index, &subject, vec![it], Some(harmless)));
                let is_named_by_tests = named_by_tests.contains(&function.name);
                self.functions.push(ChangedFunction {
                    name: function.name,
                    is_named_by_tests,
                    harmless,
                    other,
                    panic,
                });
            }
        }
    }

    /// `lines` are the bytes of the changed lines, in order.
    fn add_flips(
        &mut self,
        index: usize,
        code: &Code<'_>,
        lines: &[Range<usize>],
        is_changed: &[bool],
        named_by_tests: &HashSet<String>,
    ) {
        let mut counts = BTreeMap::<(bool, Flipped), usize>::new();
        for (at, owner) in code.owners.iter().enumerate() {
            let is_named = match *owner {
                Owner::Function(it) if is_changed[it] => {
                    named_by_tests.contains(&code.functions[it].name)
                }
                Owner::File => false,
                _ => continue,
            };
            let byte = code.file.token_bytes(at).start;
            if !lines
                .get(lines.partition_point(|it| it.end <= byte))
                .is_some_and(|it| it.contains(&byte))
            {
                continue;
            }
            for (flipped, rewrite) in flips_at(code, at) {
                let count = counts.entry((is_named, flipped)).or_default();
                *count += 1;
                if *count <= MAX_FLIPS {
                    let edit = self.add_edit(index, "", vec![rewrite], None);
                    self.flips.push((is_named, flipped, edit));
                }
            }
        }
    }

    fn add_hunks(&mut self, index: usize, file: &ChangedFile) {
        let old = file.old.as_deref().unwrap_or_default();
        for hunk in hunks(old, &file.new).into_iter().take(MAX_HUNKS) {
            let splices = vec![Splice { bytes: hunk.new, text: old[hunk.old].to_vec() }];
            let rewrite = Rewrite { effect: "an edit is undone".into(), splices };
            let edit = self.add_edit(index, "", vec![rewrite], None);
            self.undone_hunks.push(edit);
        }
    }

    /// The versions, in the order in which they are to be tried.
    pub fn in_order(&self) -> Vec<Version> {
        let functions = || self.functions.iter();
        let version = |kind, edits: Vec<usize>| Version { kind, edits };
        // A version is described by its first edit, which must differ from that of the one before.
        let others = functions().filter_map(|it| it.other);
        let without_other = functions().filter(|it| it.other.is_none()).map(|it| it.harmless);
        let mut all = vec![
            version(VersionKind::Emptied, functions().map(|it| it.harmless).collect()),
            version(VersionKind::Emptied, others.chain(without_other).collect()),
            version(VersionKind::OldCode, Vec::new()),
        ];
        let singles = functions().flat_map(|it| [it.harmless].into_iter().chain(it.other));
        all.extend(
            singles.take(MAX_SINGLE_FUNCTIONS).map(|it| version(VersionKind::Emptied, vec![it])),
        );
        let flips = self.flips.iter().map(|&(.., edit)| edit).take(MAX_FLIPS);
        let small = flips.chain(self.undone_hunks.iter().copied().take(MAX_HUNKS));
        all.extend(small.map(|edit| version(VersionKind::SmallEdit, vec![edit])));
        let panics = functions().filter_map(|it| it.panic);
        all.push(version(
            VersionKind::Panics,
            panics.chain(functions().map(|it| it.harmless)).collect(),
        ));
        all
    }

    /// The edits of `version` that are in use, each with its index and the way it is written.
    fn in_use(&self, version: &Version) -> Vec<(usize, &Edit, &Rewrite)> {
        let edits = version.edits.iter().map(|&index| (index, &self.edits[index]));
        edits
            .filter(|(_, edit)| edit.instead_of.is_none_or(|it| self.edits[it].rewrites.is_empty()))
            .filter_map(|(index, edit)| Some((index, edit, edit.rewrites.first()?)))
            .collect()
    }

    /// Writes out `version`. `None` if it has no edit, or none is left that compiles.
    pub fn apply(&self, version: &Version) -> Option<Applied> {
        let in_use = self.in_use(version);
        let &(_, first, rewrite) = in_use.first()?;
        if version.kind == VersionKind::Panics && first.instead_of.is_none() {
            return None;
        }
        let file = &self.files[first.file];
        let start = rewrite.splices.first()?.bytes.start;
        let line = line_number(&file.new, start);
        // An import that the edit needs comes before it, and is not worth showing.
        let shown = rewrite.splices.iter().filter(|it| it.bytes.start >= start);
        let shown = shown.map(|splice| (0, splice)).collect();
        let mut what = format!("{}{}", first.subject, rewrite.effect);
        if first.subject.is_empty() {
            what += &format!(" at {}:{line}", file.path);
        } else if in_use.len() > 1 {
            // A test that fails may have noticed any of them.
            what += &match in_use.len() - 1 {
                1 => ", and 1 more function is emptied".to_owned(),
                more => format!(", and {more} more functions are emptied"),
            };
        }
        let written = self.written(version).into_iter();
        Some(Applied {
            files: written.map(|(index, it)| (self.files[index].path.clone(), it.0)).collect(),
            what,
            place: (file.path.clone(), line),
            diff: short_diff(&file.new, &spliced(&file.new, shown).0),
        })
    }

    /// Each edited file by its index.
    fn written(&self, version: &Version) -> BTreeMap<usize, Spliced> {
        let mut by_file = BTreeMap::<usize, Vec<(usize, &Splice)>>::new();
        for (index, edit, rewrite) in self.in_use(version) {
            by_file
                .entry(edit.file)
                .or_default()
                .extend(rewrite.splices.iter().map(|it| (index, it)));
        }
        by_file
            .into_iter()
            .map(|(file, splices)| (file, spliced(&self.files[file].new, splices)))
            .collect()
    }

    /// Gives up the edits of `version` that the compiler points at, for their next way to be
    /// written. `errors` are byte offsets into the applied files. False if it points at none.
    pub fn avoid(&mut self, version: &Version, errors: &BTreeMap<RepoPath, Vec<usize>>) -> bool {
        let mut wrong = HashSet::new();
        for (file, (_, places)) in self.written(version) {
            for &offset in errors.get(&self.files[file].path).into_iter().flatten() {
                let around = places.iter().filter(|(_, bytes)| bytes.contains(&offset));
                wrong.extend(around.min_by_key(|(_, bytes)| bytes.len()).map(|(edit, _)| *edit));
            }
        }
        wrong.iter().for_each(|&edit| drop(self.edits[edit].rewrites.remove(0)));
        !wrong.is_empty()
    }

    /// Whether the change defines `name`, and the old code lacks it.
    pub fn is_new_name(&self, name: &str) -> bool {
        self.new_names.contains(name)
    }

    /// Whether the change adds or edits a function of this name.
    pub fn is_changed_function(&self, name: &str) -> bool {
        self.functions.iter().any(|function| function.name == name)
    }
}

fn tokens_of<'a>(files: &[(&RepoPath, &'a [u8])]) -> Vec<Tokens<'a>> {
    let read = |(path, bytes): &(&RepoPath, &'a [u8])| {
        Some(Tokens::new(bytes, Language::with_syntax_of(path)?.1))
    };
    files.iter().filter_map(read).collect()
}

fn sources<'a>(
    files: &[(&'a RepoPath, &'a [u8])],
    tokens: &'a [Tokens<'a>],
) -> Vec<SourceFile<'a>> {
    files
        .iter()
        .zip(tokens)
        .map(|(&(path, bytes), tokens)| SourceFile { path, bytes, tokens })
        .collect()
}

/// An edited file, and for each edit the bytes from its first splice to its last.
type Spliced = (Vec<u8>, BTreeMap<usize, Range<usize>>);

/// Makes the splices, each of which comes with its edit. One that several edits need is made once.
fn spliced(source: &[u8], mut splices: Vec<(usize, &Splice)>) -> Spliced {
    splices.sort_by_key(|(_, splice)| splice.bytes.start);
    splices.dedup_by(|a, b| a.1 == b.1);
    let mut result = Vec::new();
    let mut places = BTreeMap::<usize, Range<usize>>::new();
    let mut done = 0;
    for (edit, splice) in splices {
        result.extend(source.get(done..splice.bytes.start).unwrap_or_default());
        let start = result.len();
        result.extend(&splice.text);
        places.entry(edit).or_insert(start..start).end = result.len();
        done = done.max(splice.bytes.end);
    }
    result.extend(source.get(done..).unwrap_or_default());
    (result, places)
}

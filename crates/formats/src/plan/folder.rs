//! Which files make up an OpenSpec, spec-kit or Kiro spec, and where those tools archive one.

use crate::prd::{has_delta_heading, has_requirement_heading};
use crate::{RepoPath, Text, leading_date};

/// The files that make a folder a spec. The first of them that it has is its main document.
pub const MAIN_FILES: [&str; 4] = ["proposal.md", "spec.md", "requirements.md", "bugfix.md"];
/// The files that are imported after the main ones.
pub const SUPPORTING_FILES: [&str; 3] = ["design.md", "plan.md", "tasks.md"];

/// Whether `name` is one of `names`, in any letter case.
pub fn is_one_of(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// The ones among a folder's `files` that are imported, in reading order. All paths are relative to
/// the folder.
///
/// `is_change` says that the folder is an OpenSpec change, even if it has no proposal.
pub fn documents(
    files: &[String],
    is_change: bool,
    mut read: impl FnMut(&str) -> Option<Text>,
) -> Vec<String> {
    let spelled = |name: &&str| files.iter().find(|own| own.eq_ignore_ascii_case(name)).cloned();
    let mut names: Vec<String> = MAIN_FILES.iter().filter_map(spelled).collect();
    if is_change || spelled(&MAIN_FILES[0]).is_some() {
        let is_delta = |name: &&String| {
            let path = RepoPath::listed(*name);
            let in_specs = name.starts_with("specs/");
            if !path.is_markdown()
                || is_one_of(name, &MAIN_FILES)
                || is_one_of(name, &SUPPORTING_FILES)
            {
                return false;
            }
            // An unreadable file is listed too, so that the import reports why.
            (in_specs && is_one_of(path.file_name(), &["spec.md"]))
                || read(name).map_or(in_specs, |text| {
                    has_delta_heading(&text) || (in_specs && has_requirement_heading(&text))
                })
        };
        let mut deltas: Vec<String> = files.iter().filter(is_delta).cloned().collect();
        deltas.sort_by(|a, b| a.split('/').cmp(b.split('/')));
        names.extend(deltas);
    } else if names.is_empty() {
        return names;
    }
    names.extend(SUPPORTING_FILES.iter().filter_map(spelled));
    names
}

/// The file or folder that a PRD was imported from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// A plan in one file.
    File(RepoPath),
    /// An OpenSpec, spec-kit or Kiro spec.
    Folder(RepoPath),
}

impl Location {
    /// The path of the file or folder.
    pub fn path(&self) -> &RepoPath {
        let (Self::File(path) | Self::Folder(path)) = self;
        path
    }

    /// The nearest folder above it whose path ends in `name`.
    pub fn ancestor_named(&self, name: &str) -> Option<RepoPath> {
        let is_named = |folder: &RepoPath| {
            let rest = folder.as_str().strip_suffix(name);
            rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        self.path().ancestors().find(is_named)
    }

    /// Whether it is below `openspec/changes`.
    pub fn is_openspec_change(&self) -> bool {
        self.ancestor_named("openspec/changes").is_some()
    }

    /// The folder somewhere in which its tool may archive it. `None` if that would be the whole
    /// repository.
    pub fn archive(&self) -> Option<RepoPath> {
        let own =
            ["openspec/changes", ".cursor", ".kiro"].iter().find_map(|it| self.ancestor_named(it));
        Some(own.unwrap_or_else(|| self.path().parent())).filter(|folder| !folder.is_root())
    }

    /// The file or folder of the same name that `file` is part of, such as an archived copy.
    /// OpenSpec puts a date in front of an archived folder's name.
    pub fn same_named(&self, file: &RepoPath) -> Option<Self> {
        let name = self.path().file_name();
        if !file.as_str().contains(name) {
            return None;
        }
        match self {
            Self::File(_) => (file.file_name() == name).then(|| Self::File(file.clone())),
            Self::Folder(_) => {
                let has_same_name = |folder: &RepoPath| {
                    let own = folder.file_name();
                    own == name || (leading_date(own).is_some() && own.get(11..) == Some(name))
                };
                file.ancestors().filter(has_same_name).last().map(Self::Folder)
            }
        }
    }

    /// Whether `file` may be part of it, either where it was imported from or in an archive.
    pub fn may_contain(&self, file: &RepoPath) -> bool {
        file.is_within(self.path())
            || (self.same_named(file).is_some()
                && self.archive().is_some_and(|archive| file.is_within(&archive)))
    }
}

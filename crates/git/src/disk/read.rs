//! Reading files below a folder, without following symbolic links.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use accord_formats::RepoPath;
use accord_gate::{Content, ReadError, Snapshot};
use accord_os::RealPath;

use crate::{Error, Result};

/// A folder as it is on disk, whether or not git knows it.
pub struct Disk(pub PathBuf);

impl Snapshot for Disk {
    fn read(&self, path: &RepoPath, limit: u64) -> Result<Option<Content>, ReadError> {
        Ok(read_file(&self.0, path, limit)?)
    }

    /// Git's ignore rules apply to a listing of the root. A named folder is listed in full.
    fn list(&self, folder: &RepoPath) -> Result<Vec<RepoPath>, ReadError> {
        if matches!(read_file(&self.0, folder, 0)?, Some(Content::Link)) {
            return Err(ReadError::new(format!(
                "{folder} is a symbolic link, which accord does not follow"
            )));
        }
        let start = self.0.join(folder.as_str());
        let mut walk = ignore::WalkBuilder::new(&start);
        walk.standard_filters(folder.is_root())
            .hidden(false)
            .ignore(false)
            .filter_entry(|entry| entry.file_name() != ".git");
        let mut paths = Vec::new();
        for entry in walk.build().filter(|_| start.is_dir()) {
            let entry = entry.map_err(|error| Error::io("list", &start, error))?;
            if let (Ok(path), false) = (
                entry.path().strip_prefix(&self.0),
                entry.file_type().is_some_and(|kind| kind.is_dir()),
            ) {
                let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
                paths.push(RepoPath::listed(parts.join("/")));
            }
        }
        paths.sort();
        Ok(paths)
    }
}

/// The content of `path` below `root`, or `None` if no file is there. A file of more than `limit`
/// bytes is not read.
pub(crate) fn read_file(root: &Path, path: &RepoPath, limit: u64) -> Result<Option<Content>> {
    let mut full = root.to_owned();
    let mut size = None;
    for part in path.parts() {
        full.push(part);
        size = match fs::symlink_metadata(&full) {
            Ok(found) if found.is_symlink() => return Ok(Some(Content::Link)),
            Ok(found) => found.is_file().then_some(found.len()),
            Err(_) if part.contains(char::REPLACEMENT_CHARACTER) => {
                return Err(Error::new(
                    format!("the name of {path} is not UTF-8"),
                    "rename the file",
                ));
            }
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename
                ) =>
            {
                return Ok(None);
            }
            Err(error) => return Err(Error::io("read", &full, error)),
        };
    }
    match size {
        Some(size) if size > limit => Ok(Some(Content::TooLarge(size))),
        Some(_) => fs::read(&full)
            .map(|bytes| Some(Content::Bytes(bytes)))
            .map_err(|error| Error::io("read", &full, error)),
        None => Ok(None),
    }
}

/// Fails if a symbolic link in the work tree `top` leads `path` out of it. A change can bring such
/// a link, and whoever types the path does not see it.
pub fn refuse_link_out_of(top: &Path, path: &Path) -> Result<()> {
    let top = top.real_path().map_err(|error| Error::io("find", top, error))?;
    let is_inside = |path: &Path| {
        path.real_path()
            .is_ok_and(|real| real.starts_with(&top) && !real.starts_with(top.join(".git")))
    };
    let leads_out = |link: &&Path| {
        link.is_symlink() && link.parent().is_some_and(is_inside) && !is_inside(link)
    };
    // Without a slash at its end, which would make the system follow the last link.
    let path: PathBuf = path.components().collect();
    path.ancestors().find(leads_out).map_or(Ok(()), |link| {
        Err(Error::new(
            format!("{} is a symbolic link that leads out of the work tree", link.display()),
            "if you mean what it leads to, give that path",
        ))
    })
}

/// Whether two files, however large, can be read and have the same bytes.
pub fn have_same_bytes(one: &Path, other: &Path) -> bool {
    let compare = || -> io::Result<bool> {
        if one.metadata()?.len() != other.metadata()?.len() {
            return Ok(false);
        }
        let open = |path| File::open(path).map(|file| BufReader::with_capacity(1 << 16, file));
        let (mut one, mut other) = (open(one)?, open(other)?);
        loop {
            let (ours, theirs) = (one.fill_buf()?, other.fill_buf()?);
            let shared = ours.len().min(theirs.len());
            if shared == 0 || ours[..shared] != theirs[..shared] {
                return Ok(ours.is_empty() && theirs.is_empty());
            }
            one.consume(shared);
            other.consume(shared);
        }
    };
    compare().unwrap_or(false)
}

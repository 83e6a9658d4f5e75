//! The modules, classes or suites around a test.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// Outer names beyond this size are left out, which bounds the work for each test. No citation is
/// that long.
const MAX_BYTES: usize = 1024;

/// The names of the modules, classes or suites around a test. Tests share their scope, and scopes
/// their outer levels, so a file's names are held only once.
#[derive(Clone, Debug, Default)]
pub struct Scope(Option<Arc<Level>>);

#[derive(Debug)]
struct Level {
    name: String,
    outer: Scope,
}

impl Scope {
    /// The scope with these names, outermost first.
    pub fn of(names: &[String]) -> Self {
        names.iter().fold(Self::default(), |outer, name| outer.inner(name))
    }

    /// The scope called `name` inside this one.
    pub(crate) fn inner(&self, name: &str) -> Self {
        Self(Some(Arc::new(Level { name: name.to_owned(), outer: self.clone() })))
    }

    /// The names, innermost first.
    pub fn outwards(&self) -> impl Iterator<Item = &str> {
        let mut bytes = 0;
        let levels = std::iter::successors(self.0.as_deref(), |level| level.outer.0.as_deref());
        levels.map(|level| level.name.as_str()).take_while(move |name| {
            bytes += size_of::<String>() + name.len();
            bytes <= MAX_BYTES
        })
    }

    /// The names, outermost first.
    pub fn names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.outwards().collect();
        names.reverse();
        names
    }

    /// Copies of the names, outermost first.
    pub fn to_vec(&self) -> Vec<String> {
        self.names().into_iter().map(str::to_owned).collect()
    }

    /// Whether this is the top level of a file.
    pub fn is_empty(&self) -> bool {
        self.outwards().next().is_none()
    }
}

impl PartialEq for Scope {
    fn eq(&self, other: &Self) -> bool {
        self.outwards().eq(other.outwards())
    }
}

impl Eq for Scope {}

impl PartialEq<&[String]> for Scope {
    fn eq(&self, names: &&[String]) -> bool {
        self.outwards().eq(names.iter().rev())
    }
}

impl Hash for Scope {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.outwards().for_each(|name| name.hash(state));
    }
}

//! Finds out which files of a crate use which, and the cycles among them.
//!
//! A file uses the one that defines a name, wherever it imports the name from. A re-export alone
//! is no use, and code under `#[cfg(test)]` is ignored.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Item, UseTree, Visibility};

/// The segments of a path such as `crate::a::B`. A module's own path is empty for the crate root.
type ItemPath = Vec<String>;

/// For each file or folder, the others that it uses, each with one of the names used.
type Graph = BTreeMap<ItemPath, BTreeMap<ItemPath, String>>;

/// Gives the text of a file by its path from the folder of `lib.rs`.
type ReadFile<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Default)]
struct Module {
    /// The module whose file it is written in: itself, unless it is inline.
    file: ItemPath,
    /// What each imported or re-exported name stands for.
    imports: BTreeMap<String, ItemPath>,
    /// The paths that its code mentions.
    uses: BTreeSet<ItemPath>,
}

pub(super) struct Crate {
    modules: BTreeMap<ItemPath, Module>,
}

impl Crate {
    /// Reads `lib.rs`, or else `main.rs`, and every module below it.
    pub(super) fn read(read: ReadFile<'_>) -> Self {
        let mut this = Self { modules: BTreeMap::new() };
        this.add_file(&[], read);
        this
    }

    /// Describes the cycles between files, and those between top-level folders.
    pub(super) fn cycles(&self) -> Vec<String> {
        let files = cycles(&self.graph(usize::MAX));
        let mut folders = cycles(&self.graph(1));
        folders.retain(|cycle| !files.contains(cycle));
        let files = files.iter().map(|cycle| format!("files: {cycle}"));
        files.chain(folders.iter().map(|cycle| format!("folders: {cycle}"))).collect()
    }

    fn add_file(&mut self, path: &[String], read: ReadFile<'_>) {
        let stem = if path.is_empty() { "lib".to_owned() } else { path.join("/") };
        let text = read(&format!("{stem}.rs")).or_else(|| read(&format!("{stem}/mod.rs")));
        let text = text.or_else(|| read("main.rs").filter(|_| path.is_empty()));
        let text = text.unwrap_or_else(|| panic!("the module {stem} has no file"));
        self.add_module(path, path, &syn::parse_file(&text).unwrap().items, read);
    }

    fn add_module(&mut self, path: &[String], file: &[String], items: &[Item], read: ReadFile<'_>) {
        let mut module = Module { file: file.to_vec(), ..Module::default() };
        for item in items {
            let tokens = item.to_token_stream();
            match item {
                _ if is_test_only(tokens.clone()) => {}
                Item::Mod(child) => {
                    let path = [path, &[child.ident.to_string()]].concat();
                    match &child.content {
                        Some((_, items)) => self.add_module(&path, file, items, read),
                        None => self.add_file(&path, read),
                    }
                }
                Item::Use(import) => {
                    let names = imported_names(&import.tree, &[]);
                    if matches!(import.vis, Visibility::Inherited) {
                        module.uses.extend(names.iter().map(|(_, path)| path.clone()));
                    }
                    module.imports.extend(names);
                }
                _ => collect_paths(tokens, &mut module.uses),
            }
        }
        self.modules.insert(path.to_vec(), module);
    }

    /// The module that defines `path`, as written in the module `from`. `None` for a path into
    /// another crate, or a name that `from` defines itself.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<ItemPath> {
        let mut module = from.to_vec();
        for (index, segment) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(segment)].concat();
            // Following `use anyhow::anyhow` would never end.
            let import = self.modules[&module].imports.get(segment).filter(|it| it[0] != *segment);
            match segment.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                _ if self.modules.contains_key(&child) => module = child,
                _ if let Some(import) = import => {
                    return self.resolve(&module, &[import, &path[index + 1..]].concat());
                }
                _ => return (index > 0).then_some(module),
            }
        }
        Some(module)
    }

    /// Who uses whom, with each file's path cut to at most `depth` segments.
    fn graph(&self, depth: usize) -> Graph {
        let node = |module: &Module| module.file.iter().take(depth).cloned().collect::<ItemPath>();
        let mut graph = Graph::new();
        for (path, module) in &self.modules {
            let from = node(module);
            let edges = module.uses.iter().filter_map(|used| {
                Some((node(&self.modules[&self.resolve(path, used)?]), used.last()?.clone()))
            });
            graph.entry(from.clone()).or_default().extend(edges.filter(|(to, _)| *to != from));
        }
        graph
    }
}

fn is_test_only(item: TokenStream) -> bool {
    let attributes = |input: ParseStream<'_>| {
        let attributes = Attribute::parse_outer(input)?;
        input.parse::<TokenStream>().map(|_| attributes)
    };
    attributes.parse2(item).unwrap().iter().any(|attribute| {
        attribute.path().is_ident("cfg")
            && attribute.parse_args::<syn::Ident>().is_ok_and(|condition| condition == "test")
    })
}

/// Each name that a `use` brings in, with its whole path.
fn imported_names(tree: &UseTree, prefix: &[String]) -> Vec<(String, ItemPath)> {
    let below = |name: &syn::Ident| {
        if name == "self" && !prefix.is_empty() {
            prefix.to_vec()
        } else {
            [prefix, &[name.to_string()]].concat()
        }
    };
    match tree {
        UseTree::Path(path) => imported_names(&path.tree, &below(&path.ident)),
        UseTree::Name(name) => {
            let path = below(&name.ident);
            vec![(path.last().unwrap().clone(), path)]
        }
        UseTree::Rename(rename) => vec![(rename.rename.to_string(), below(&rename.ident))],
        UseTree::Glob(_) => vec![("*".to_owned(), prefix.to_vec())],
        UseTree::Group(group) => {
            group.items.iter().flat_map(|tree| imported_names(tree, prefix)).collect()
        }
    }
}

/// Adds the paths in some code to `found`. This works on tokens, so that it sees into macro calls.
fn collect_paths(code: TokenStream, found: &mut BTreeSet<ItemPath>) {
    let tokens: Vec<TokenTree> = code.into_iter().collect();
    let is = |at: usize, mark: char| match tokens.get(at) {
        Some(TokenTree::Punct(punct)) => punct.as_char() == mark,
        _ => false,
    };
    let mut path = ItemPath::new();
    for (at, token) in tokens.iter().enumerate() {
        match token {
            // `pub(in crate::a)` uses nothing.
            TokenTree::Ident(word) if at == 0 && word == "in" => return,
            TokenTree::Ident(word) => {
                path.push(word.to_string());
                if !(is(at + 1, ':') && is(at + 2, ':')) || is(at + 3, '<') || is(at + 3, '*') {
                    // A lone word in lower case may be a variable or a field.
                    let is_item = path.len() > 1 || path[0].starts_with(char::is_uppercase);
                    found.extend(Some(std::mem::take(&mut path)).filter(|_| is_item));
                }
            }
            // The braces of `use a::{B, C}` inside a function.
            TokenTree::Group(group)
                if group.delimiter() == Delimiter::Brace && !path.is_empty() =>
            {
                let prefix = std::mem::take(&mut path);
                let tree = syn::parse2(token.to_token_stream());
                let names = tree.map(|tree| imported_names(&tree, &prefix)).unwrap_or_default();
                found.extend(names.into_iter().map(|(_, path)| path));
            }
            TokenTree::Group(group) => collect_paths(group.stream(), found),
            TokenTree::Punct(_) | TokenTree::Literal(_) => {}
        }
    }
}

/// Describes enough cycles to name every node that is on one.
fn cycles(graph: &Graph) -> Vec<String> {
    let name = |node: &ItemPath| if node.is_empty() { "lib".to_owned() } else { node.join("/") };
    let mut reported = BTreeSet::new();
    let mut descriptions = Vec::new();
    for start in graph.keys() {
        let Some(cycle) = shortest_cycle(graph, start).filter(|_| !reported.contains(start)) else {
            continue;
        };
        let step = |pair: &[&ItemPath]| format!("{} ({})", name(pair[1]), graph[pair[0]][pair[1]]);
        let steps: Vec<String> = cycle.windows(2).map(step).collect();
        descriptions.push(format!("{} uses {}", name(start), steps.join(", which uses ")));
        reported.extend(cycle);
    }
    descriptions
}

/// The nodes on the shortest way from `start` back to itself, with `start` at both ends.
fn shortest_cycle<'a>(graph: &'a Graph, start: &'a ItemPath) -> Option<Vec<&'a ItemPath>> {
    let mut seen = BTreeSet::new();
    let mut ways = VecDeque::from([vec![start]]);
    while let Some(way) = ways.pop_front() {
        for next in graph[*way.last()?].keys().filter(|next| seen.insert(*next)) {
            let longer = [&way[..], &[next]].concat();
            if next == start {
                return Some(longer);
            }
            ways.push_back(longer);
        }
    }
    None
}

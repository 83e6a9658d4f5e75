//! Writes a value of a Rust type, for an emptied function to return. Each is a guess from the
//! type's name or definition, and the compiler has the last word.

use std::ops::Range;

use crate::descriptor::SourceFile;
use crate::lexer::Tokens;

/// How deep the types within a type are followed.
const MAX_DEPTH: usize = 4;
/// Each guess that is wrong costs a build.
const MAX_GUESSES: usize = 3;
const DEFAULT: &str = "Default::default()";
const INTEGERS: [&str; 12] =
    ["u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize"];
/// A harmless and another value of the types that have no arguments.
const PLAIN: [(&str, &str, &str); 10] = [
    ("bool", "false", "true"),
    ("f32", "0.0", "1.0"),
    ("f64", "0.0", "1.0"),
    ("char", "' '", "'x'"),
    ("str", "\"\"", "\"wrong\""),
    ("String", "String::new()", "\"wrong\".into()"),
    ("PathBuf", "\"\".into()", "\"wrong\".into()"),
    ("Duration", DEFAULT, "core::time::Duration::from_secs(1)"),
    ("ExitCode", "std::process::ExitCode::SUCCESS", "std::process::ExitCode::FAILURE"),
    ("Ordering", "core::cmp::Ordering::Equal", "core::cmp::Ordering::Less"),
];
/// Errors for a `Result` that does not name its own.
const ERRORS: [&str; 2] = ["std::io::Error::other(\"wrong\").into()", DEFAULT];

/// Which of two values is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flavour {
    /// Zero, empty, or success.
    Harmless,
    /// The opposite of that, or anything else.
    Other,
}

/// Makes values for one function.
pub(super) struct Values<'a> {
    /// The file whose tokens the types are.
    pub(super) file: &'a SourceFile<'a>,
    /// The files in which definitions are looked for.
    pub(super) all: &'a [SourceFile<'a>],
    /// What `Self` stands for.
    pub(super) own_type: Option<&'a str>,
    /// The function's parameters.
    pub(super) parameters: Range<usize>,
}

impl Values<'_> {
    /// Expressions that may have the type `of`, the likeliest first.
    pub(super) fn of(&self, of: Range<usize>, flavour: Flavour) -> Vec<String> {
        let mut guesses = self.guesses(of, flavour, 0);
        guesses.dedup();
        guesses.truncate(MAX_GUESSES);
        guesses
    }

    fn guesses(&self, of: Range<usize>, flavour: Flavour, depth: usize) -> Vec<String> {
        let tokens = self.file.tokens;
        let is_harmless = flavour == Flavour::Harmless;
        let either = |harmless: &str, other: &str| {
            vec![if is_harmless { harmless } else { other }.to_owned()]
        };
        if depth > MAX_DEPTH || tokens.get(of.start).is_none_or(|it| it.is_any(&["impl", "!"])) {
            return Vec::new();
        }
        let inner = |of: &Range<usize>, flavour| self.guesses(of.clone(), flavour, depth + 1);
        if tokens.is(of.start, "(") {
            let parts = split_types(tokens, tokens.inside(of.start));
            let firsts = parts.iter().map(|part| self.first(part.clone(), flavour, depth));
            let all =
                firsts.collect::<Option<Vec<_>>>().filter(|all| is_harmless || !all.is_empty());
            return Vec::from_iter(all.map(|all| format!("({})", all.join(", "))));
        }
        let open = tokens.find(of.clone(), "<");
        let arguments = open.map(|at| split_types(tokens, at + 1..of.end - 1)).unwrap_or_default();
        let path = of.start..open.unwrap_or(of.end);
        let name = path.end.checked_sub(1).and_then(|at| tokens.word(at)).unwrap_or_default();
        let wrapped = |wrapper: &str, values: Vec<String>| {
            Vec::from_iter(values.iter().map(|value| wrapper.replace('_', value)))
        };
        let first = |flavour| arguments.first().map_or(Vec::new(), |it| inner(it, flavour));
        let is_reference = tokens.is(of.start, "&");
        match name.as_str() {
            _ if is_reference && name != "str" => {
                let mut guesses = self.parameter_of(&of);
                guesses.extend([DEFAULT, "Box::leak(Default::default())"].map(String::from));
                if is_harmless { guesses } else { Vec::new() }
            }
            name if INTEGERS.contains(&name) => either("0", "1"),
            "Option" if is_harmless => vec!["None".into()],
            "Option" => wrapped("Some(_)", [first(flavour), first(Flavour::Harmless)].concat()),
            "Vec" if is_harmless => vec!["Vec::new()".into()],
            "Vec" => wrapped("vec![_]", first(Flavour::Harmless)),
            "Cow" => either(DEFAULT, "\"wrong\".into()"),
            "Box" | "Rc" | "Arc" if tokens.find(of.clone(), "Iterator").is_some() => {
                Vec::from_iter(is_harmless.then(|| "Box::new(core::iter::empty())".into()))
            }
            "Box" | "Rc" | "Arc" => wrapped(&format!("{name}::new(_)"), first(flavour)),
            name if name.ends_with("Result") && !self.is_defined(name) => {
                let value = if arguments.is_empty() && is_harmless {
                    vec![DEFAULT.into()]
                } else {
                    first(flavour)
                };
                let error =
                    |of| [inner(of, Flavour::Harmless), ERRORS.map(String::from).into()].concat();
                let errors = wrapped(
                    "Err(_)",
                    arguments.get(1).map_or(ERRORS.map(String::from).into(), error),
                );
                // Tests of an honest feature often only ask whether it succeeds.
                let successes = wrapped("Ok(_)", value);
                let is_plain = arguments.first().is_some_and(|it| tokens.is(it.start, "bool"));
                if is_harmless || is_plain {
                    [successes, errors].concat()
                } else {
                    [errors, successes].concat()
                }
            }
            name => match PLAIN.iter().find(|(known, ..)| *known == name) {
                Some((_, harmless, other)) => either(harmless, other),
                None => {
                    let mut guesses = self.by_definition(path, name, flavour, depth);
                    if is_harmless {
                        guesses.extend(self.parameter_of(&of));
                        guesses.push(DEFAULT.into());
                    }
                    guesses
                }
            },
        }
    }

    /// The likeliest value, which is a harmless one if there is no other.
    fn first(&self, of: Range<usize>, flavour: Flavour, depth: usize) -> Option<String> {
        let first = |flavour| self.guesses(of.clone(), flavour, depth + 1).into_iter().next();
        first(flavour).or_else(|| first(Flavour::Harmless))
    }

    /// The parameters that have the type `of`, as `self` has in a builder.
    fn parameter_of(&self, of: &Range<usize>) -> Vec<String> {
        let tokens = self.file.tokens;
        let wanted = tokens.code(of.clone());
        let name_of = |parameter: Range<usize>| match tokens.find(parameter.clone(), ":") {
            Some(colon) => {
                tokens.word(colon - 1).filter(|_| tokens.code(colon + 1..parameter.end) == wanted)
            }
            None => {
                let own = tokens.code(parameter).replace("self", "Self");
                (own.strip_prefix("mut").unwrap_or(&own) == wanted).then(|| "self".to_owned())
            }
        };
        split_types(tokens, self.parameters.clone())
            .into_iter()
            .filter_map(name_of)
            .take(1)
            .collect()
    }

    /// The file that defines the struct or enum `name`, and where its keyword is.
    fn definition(&self, name: &str) -> Option<(&SourceFile<'_>, usize)> {
        [self.file].into_iter().chain(self.all).find_map(|file| {
            let is_keyword = |at| file.tokens.is(at, "struct") || file.tokens.is(at, "enum");
            Some((
                file,
                file.tokens.all().find(|&at| is_keyword(at) && file.tokens.is(at + 1, name))?,
            ))
        })
    }

    fn is_defined(&self, name: &str) -> bool {
        self.definition(name).is_some()
    }

    /// A struct with a value in each field, or an enum's first or last variant.
    fn by_definition(
        &self,
        path: Range<usize>,
        name: &str,
        flavour: Flavour,
        depth: usize,
    ) -> Vec<String> {
        let name = self.own_type.filter(|_| name == "Self").unwrap_or(name);
        let Some((file, keyword)) = self.definition(name) else { return Vec::new() };
        let (tokens, path) = (file.tokens, self.file.text_of(path));
        let values = Values { file, all: self.all, own_type: Some(name), parameters: 0..0 };
        let is_body = |&at: &usize| ["{", "(", ";"].iter().any(|mark| tokens.is(at, mark));
        let Some(open) = tokens.outermost(keyword..tokens.all().end).find(is_body) else {
            return Vec::new();
        };
        if tokens.is(keyword, "struct") {
            return Vec::from_iter(values.with_fields(path, open, flavour, depth));
        }
        let names = split_types(tokens, tokens.inside(open)).into_iter();
        let names =
            names.filter_map(|it| tokens.outermost(it).find(|&at| tokens.word(at).is_some()));
        let variant = |at: usize| {
            values.with_fields(format!("{path}::{}", tokens.word(at)?), at + 1, flavour, depth)
        };
        // Each variant with fields is one more guess about their types.
        let (mut variants, with_fields): (Vec<_>, Vec<_>) =
            names.take(100).partition(|&at| !tokens.is(at + 1, "(") && !tokens.is(at + 1, "{"));
        variants.extend(with_fields);
        let variants = variants.into_iter().skip(usize::from(flavour == Flavour::Other));
        variants.filter_map(variant).take(1).collect()
    }

    /// `path`, with a value for each field in the brackets at `open`, if there are any.
    fn with_fields(
        &self,
        path: String,
        open: usize,
        flavour: Flavour,
        depth: usize,
    ) -> Option<String> {
        let tokens = self.file.tokens;
        let has_names = tokens.is(open, "{");
        if !has_names && !tokens.is(open, "(") {
            return Some(path);
        }
        let field = |mut field: Range<usize>| {
            while tokens.is(field.start, "#") || tokens.is(field.start, "pub") {
                let has_brackets = tokens.is(field.start, "#")
                    || tokens.is(field.start + 2, "crate")
                    || tokens.is(field.start + 2, "super");
                field.start =
                    if has_brackets { tokens.after(field.start + 1) } else { field.start + 1 };
            }
            if !has_names {
                return self.first(field, flavour, depth);
            }
            let value = self.first(field.start + 2..field.end, flavour, depth)?;
            Some(format!("{}: {value}", tokens.word(field.start)?))
        };
        let fields = split_types(tokens, tokens.inside(open)).into_iter().take(30).map(field);
        let fields = fields.collect::<Option<Vec<_>>>()?.join(", ");
        Some(if has_names { format!("{path} {{ {fields} }}") } else { format!("{path}({fields})") })
    }
}

/// The parts of a list of types, fields or parameters, without lifetimes that stand alone.
fn split_types(tokens: &Tokens<'_>, list: Range<usize>) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = list.start;
    let mut angles = 0;
    for at in tokens.outermost(list.clone()) {
        angles += i32::from(tokens.is(at, "<"));
        angles -= i32::from(tokens.is(at, ">") && !tokens.is(at - 1, "-"));
        if angles <= 0 && tokens.is(at, ",") {
            parts.push(start..at);
            start = at + 1;
        }
    }
    parts.push(start..list.end);
    parts.retain(|part| !part.is_empty() && !tokens.is(part.start, "'"));
    parts
}

//! Which syntax a file's comments have, judged by its name or its `#!` line.

use super::markup::{Markdown, Markup};
use super::syntaxes::*;
use crate::descriptor::Language;
use crate::languages::jvm::KOTLIN_SYNTAX;
use crate::languages::{LANGUAGES, cpp, csharp, ruby};
use crate::lexer::Syntax;
use crate::path::RepoPath;

/// How the comments of a file are found.
#[derive(Clone, Copy)]
pub(super) enum FileType {
    Code(&'static Syntax),
    Markup(Markup),
    Markdown(Markdown),
}

impl FileType {
    /// The type that the name of the file shows. `None` for an unknown name.
    pub(super) fn of(path: &RepoPath) -> Option<Self> {
        let name = path.file_name().to_ascii_lowercase();
        let first = name.split('.').next()?;
        let extension = path.extension().to_ascii_lowercase();
        by_name(&name)
            .map(Self::Code)
            // Before the languages, since a PHP file has HTML around its code.
            .or_else(|| by_extension(&extension))
            .or_else(|| Language::with_syntax_of(path).map(|(_, syntax)| Self::Code(syntax)))
            // `Dockerfile.dev`, `Makefile.am`
            .or_else(|| by_family(first).map(Self::Code))
    }

    /// The language of the interpreter that a `#!` line names.
    pub(super) fn of_script(source: &[u8]) -> Option<Self> {
        let line = source.strip_prefix(b"#!")?.split(|byte| *byte == b'\n').next()?;
        let syntax = String::from_utf8_lossy(line).split_whitespace().find_map(|word| {
            let program = word.rsplit('/').next()?;
            let program = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
            let mut kinds = LANGUAGES.iter().flat_map(|language| language.files);
            if let Some(kind) = kinds.find(|kind| kind.interpreters.contains(&program)) {
                return Some(&kind.syntax);
            }
            Some(match program {
                "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "bats" => &SHELL,
                "fish" => &FISH,

                "perl" => &PERL,

                "lua" | "luajit" => &LUA,
                "pwsh" => &POWERSHELL,
                "Rscript" => &R,
                "elixir" => &ELIXIR,
                "julia" => &JULIA,
                "make" => &MAKE,
                _ => return None,
            })
        });
        syntax.map(Self::Code)
    }
}

fn by_name(name: &str) -> Option<&'static Syntax> {
    Some(match name {
        "cmakelists.txt" => &CMAKE,
        "gemfile" | "rakefile" | "podfile" | "vagrantfile" | "brewfile" | "fastfile" => {
            &ruby::SYNTAX
        }
        "build.bazel" | "module.bazel" | "tiltfile" | "sconstruct" | "meson.build" => &STARLARK,
        ".bashrc" | ".zshrc" | ".profile" | ".bash_profile" | ".envrc" | "pkgbuild" => &SHELL,
        ".gitignore" | ".dockerignore" | ".gitattributes" | "codeowners" => &LINES,
        ".editorconfig" | ".npmrc" | ".gitmodules" => &INI,
        "pipfile" => &TOML,
        "go.mod" => &Syntax::C_LIKE,
        _ if name.starts_with("requirements") && name.ends_with(".txt") => &MAKE,
        _ if name.starts_with(".env.") => &MAKE,
        _ => return None,
    })
}

/// The syntax of names such as `Dockerfile.dev`, by their first part.
fn by_family(name: &str) -> Option<&'static Syntax> {
    Some(match name {
        "dockerfile" | "containerfile" => &DOCKERFILE,
        "makefile" | "gnumakefile" | "justfile" => &MAKE,
        "jenkinsfile" => &GROOVY,
        _ => return None,
    })
}

fn by_extension(extension: &str) -> Option<FileType> {
    Some(FileType::Code(match extension {
        "md" | "markdown" | "mdc" => return Some(FileType::Markdown(Markdown::Plain)),
        "mdx" => return Some(FileType::Markdown(Markdown::Mdx)),
        "html" | "htm" | "xhtml" | "vue" => return Some(FileType::Markup(Markup::Html)),
        "svelte" => return Some(FileType::Markup(Markup::Svelte)),
        "php" | "phtml" => return Some(FileType::Markup(Markup::Php)),
        "xml" | "svg" | "xsd" | "xsl" | "xslt" | "xaml" | "plist" | "csproj" | "props" => {
            return Some(FileType::Markup(Markup::Xml));
        }
        "c" | "cu" | "mm" | "ino" => &cpp::SYNTAX,
        "m" => &OBJECTIVE_C_OR_MATLAB,

        "csx" => &csharp::SYNTAX,
        "fs" | "fsi" | "fsx" => &FSHARP,
        "kts" => &KOTLIN_SYNTAX,
        "scala" | "sbt" | "sc" => &SCALA,
        "groovy" | "gradle" => &GROOVY,
        "swift" => &SWIFT,
        "dart" => &DART,
        "zig" => &ZIG,
        "sol" | "proto" | "json" | "jsonc" | "json5" | "prisma" | "glsl" | "wgsl" => {
            &Syntax::C_LIKE
        }
        "css" => &CSS,
        "scss" | "sass" | "less" => &SCSS,
        "tf" | "tfvars" | "hcl" => &HCL,
        "nix" => &NIX,
        "sh" | "bash" | "zsh" | "ksh" | "bats" => &SHELL,
        "fish" => &FISH,
        "dockerfile" => &DOCKERFILE,
        "mk" | "mak" | "just" | "env" => &MAKE,
        "cmake" => &CMAKE,
        "bzl" | "bazel" | "star" | "pyx" | "gd" => &STARLARK,
        "ps1" | "psm1" | "psd1" => &POWERSHELL,
        "rake" | "gemspec" | "ru" => &ruby::SYNTAX,
        "pl" | "pm" | "t" => &PERL,
        "ex" | "exs" => &ELIXIR,
        "erl" | "hrl" => &ERLANG,
        "r" => &R,
        "jl" => &JULIA,
        "nim" => &NIM,
        "graphql" | "gql" => &GRAPHQL,
        "toml" => &TOML,
        "yaml" | "yml" => &YAML,
        "ini" | "cfg" | "conf" => &INI,
        "properties" => &LINES,
        "feature" => &GHERKIN,
        "sql" => &SQL,
        "lua" => &LUA,
        "hs" | "elm" | "purs" => &HASKELL,
        "ml" | "mli" => &OCAML,
        "tex" | "sty" => &TEX,
        "clj" | "cljs" | "cljc" | "edn" | "lisp" | "el" | "scm" | "rkt" => &LISP,
        "vb" | "vbs" => &VISUAL_BASIC,
        "f90" | "f95" | "f03" | "f08" => &FORTRAN,
        _ => return None,
    }))
}

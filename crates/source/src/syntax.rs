//! Which language a file is written in.

use super::language::Language;
use super::languages::*;
use super::markup::Markup;
use crate::RepoPath;

#[derive(Clone, Copy)]
pub(super) enum Syntax {
    Code(&'static Language),
    Markup(Markup),
    Markdown,
    Mdx,
}

impl Syntax {
    pub(super) fn of(path: &RepoPath) -> Option<Self> {
        let name = path.file_name().to_ascii_lowercase();
        let first = name.split('.').next()?;
        let extension = path.extension().to_ascii_lowercase();
        by_name(&name)
            .map(Self::Code)
            .or_else(|| by_extension(&extension))
            // `Dockerfile.dev`, `Makefile.am`
            .or_else(|| by_family(first).map(Self::Code))
    }

    /// The language of the interpreter that a `#!` line names.
    pub(super) fn of_script(source: &[u8]) -> Option<Self> {
        let line = source.strip_prefix(b"#!")?.split(|byte| *byte == b'\n').next()?;
        let language = String::from_utf8_lossy(line).split_whitespace().find_map(|word| {
            let program = word.rsplit('/').next()?;
            Some(match program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
                "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "bats" => &SHELL,
                "fish" => &FISH,
                "python" | "pypy" | "uv" => &PYTHON,
                "node" | "nodejs" => &JAVASCRIPT,
                "deno" | "bun" | "tsx" | "ts-node" => &TYPESCRIPT,
                "ruby" => &RUBY,
                "perl" => &PERL,
                "php" => &PHP,
                "lua" | "luajit" => &LUA,
                "pwsh" => &POWERSHELL,
                "Rscript" => &R,
                "elixir" => &ELIXIR,
                "julia" => &JULIA,
                "make" => &MAKE,
                _ => return None,
            })
        });
        language.map(Self::Code)
    }
}

fn by_name(name: &str) -> Option<&'static Language> {
    Some(match name {
        "cmakelists.txt" => &CMAKE,
        "gemfile" | "rakefile" | "podfile" | "vagrantfile" | "brewfile" | "fastfile" => &RUBY,
        "build.bazel" | "module.bazel" | "tiltfile" | "sconstruct" | "meson.build" => &STARLARK,
        ".bashrc" | ".zshrc" | ".profile" | ".bash_profile" | ".envrc" | "pkgbuild" => &SHELL,
        ".gitignore" | ".dockerignore" | ".gitattributes" | "codeowners" => &LINES,
        ".editorconfig" | ".npmrc" | ".gitmodules" => &INI,
        "pipfile" => &TOML,
        "go.mod" => &C_LIKE,
        _ if name.starts_with("requirements") && name.ends_with(".txt") => &MAKE,
        _ if name.starts_with(".env.") => &MAKE,
        _ => return None,
    })
}

fn by_family(name: &str) -> Option<&'static Language> {
    Some(match name {
        "dockerfile" | "containerfile" => &DOCKERFILE,
        "makefile" | "gnumakefile" | "justfile" => &MAKE,
        "jenkinsfile" => &GROOVY,
        _ => return None,
    })
}

fn by_extension(extension: &str) -> Option<Syntax> {
    Some(Syntax::Code(match extension {
        "md" | "markdown" | "mdc" => return Some(Syntax::Markdown),
        "mdx" => return Some(Syntax::Mdx),
        "html" | "htm" | "xhtml" | "vue" => return Some(Syntax::Markup(Markup::Html)),
        "svelte" => return Some(Syntax::Markup(Markup::Svelte)),
        "php" | "phtml" => return Some(Syntax::Markup(Markup::Php)),
        "xml" | "svg" | "xsd" | "xsl" | "xslt" | "xaml" | "plist" | "csproj" | "props" => {
            return Some(Syntax::Markup(Markup::Xml));
        }
        "rs" => &RUST,
        "py" | "pyi" | "pyw" => &PYTHON,
        "js" | "jsx" | "mjs" | "cjs" | "tsx" => &JAVASCRIPT,
        "ts" | "mts" | "cts" => &TYPESCRIPT,
        "go" => &GO,
        "c" | "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" | "cu" | "mm" | "ino" => &C,
        "m" => &OBJECTIVE_C_OR_MATLAB,
        "java" => &JAVA,
        "cs" | "csx" => &CSHARP,
        "fs" | "fsi" | "fsx" => &FSHARP,
        "kt" | "kts" => &KOTLIN,
        "scala" | "sbt" | "sc" => &SCALA,
        "groovy" | "gradle" => &GROOVY,
        "swift" => &SWIFT,
        "dart" => &DART,
        "zig" => &ZIG,
        "sol" | "proto" | "json" | "jsonc" | "json5" | "prisma" | "glsl" | "wgsl" => &C_LIKE,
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
        "rb" | "rake" | "gemspec" | "ru" => &RUBY,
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

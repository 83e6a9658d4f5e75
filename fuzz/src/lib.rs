//! What the fuzz targets share.

use std::panic::{self, Location};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs};

use accord_formats::{Problem, Span, Text};

/// The folder that `fuzz/run` gave for the corpus and the findings.
static WORK: Mutex<Option<PathBuf>> = Mutex::new(None);
/// The file and line of the last panic.
static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// Under `fuzz/run`, adds `seeds` to the corpus and lets the run go on after a panic.
pub fn start(seeds: impl IntoIterator<Item = impl AsRef<[u8]>>) {
    let Some(work) = env::var_os("FUZZ_WORK").map(PathBuf::from) else { return };
    for (number, seed) in seeds.into_iter().enumerate() {
        fs::write(work.join(format!("corpus/seed-{number}")), seed).unwrap();
    }
    *WORK.lock().unwrap() = Some(work);
    panic::set_hook(Box::new(|info| {
        *LAST_PANIC.lock().unwrap() = info.location().map_or_else(String::new, name)
    }));
}

fn name(place: &Location<'_>) -> String {
    format!("{}-{}", Path::new(place.file()).file_stem().unwrap().display(), place.line())
}

/// Runs `check`, and keeps the shortest input for each line that panics.
pub fn attempt(input: &[u8], check: fn(&[u8])) {
    if panic::catch_unwind(|| check(input)).is_ok() {
        return;
    }
    let work = WORK.lock().unwrap().clone().unwrap();
    let file = work.join("findings").join(&*LAST_PANIC.lock().unwrap());
    if !fs::read(&file).is_ok_and(|known| known.len() <= input.len()) {
        fs::write(file, input).unwrap();
    }
}

/// The input as a document with LF line ends.
pub fn document(input: &[u8]) -> Option<Text> {
    let text = Text::decode(input.to_vec()).ok()?;
    Some(Text::from(text.as_str().replace('\r', "").trim_start_matches('\u{feff}')))
}

/// The same document as a Windows editor saves it.
pub fn from_windows(text: &Text) -> Text {
    Text::from(format!("\u{feff}{}", text.as_str().replace('\n', "\r\n")))
}

/// Panics unless each span is a part of `text`.
#[track_caller]
pub fn assert_placed<'a>(text: &Text, spans: impl IntoIterator<Item = &'a Span>) {
    for span in spans {
        assert!(text.as_str().get(span.clone()).is_some(), "{span:?} is no part of the text");
    }
}

/// The places of `problems`.
pub fn spans(problems: &[Problem]) -> impl Iterator<Item = &Span> {
    problems.iter().map(|problem| &problem.span)
}

/// The input's last line, as words that a person gives to an edit.
pub fn words(text: &Text) -> String {
    let last = text.as_str().lines().last().unwrap_or_default();
    accord_formats::one_line(&format!("saw {last}"))
}

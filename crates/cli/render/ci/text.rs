//! Keeping other people's text from meaning anything in a report or a job's log.

use crate::render::safe;

/// One line that a terminal, XML and HTML can all hold.
pub(super) fn line(text: impl ToString) -> String {
    let spaced = text.to_string().replace(['\n', '\r', '\t'], " ");
    safe(spaced).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// What a program printed, without its colours.
pub(crate) fn lines(output: &str) -> String {
    let plain = anstream::adapter::strip_str(output).to_string().replace('\t', "    ");
    plain.lines().map(line).collect::<Vec<_>>().join("\n")
}

#[derive(Clone, Copy)]
pub(crate) enum Syntax {
    Plain,
    Json,
    /// XML, HTML, and Markdown outside code.
    Markup,
}

impl Syntax {
    /// GitHub's runner obeys `::` at the start of a line and `##[` anywhere in one. This spells
    /// both another way, which in JSON and markup reads back the same.
    pub(crate) fn defuse(self, text: &str) -> String {
        let mut defused = String::with_capacity(text.len());
        for line in text.split_inclusive('\n') {
            // The runner's comparisons may skip invisible characters, so only ASCII counts here.
            let mut visible = line.chars().filter(char::is_ascii_graphic);
            let mut opens_command = visible.next() == Some(':') && visible.next() == Some(':');
            let mut hashes = 0;
            for c in line.chars() {
                if (c == ':' && std::mem::take(&mut opens_command)) || (c == '[' && hashes >= 2) {
                    defused += &self.respell(c);
                } else {
                    defused.push(c);
                }
                if c.is_ascii() {
                    hashes = if c == '#' { hashes + 1 } else { 0 };
                }
            }
        }
        defused
    }

    fn respell(self, c: char) -> String {
        match self {
            Self::Plain => format!("\\{c}"),
            Self::Json => format!("\\u{:04x}", u32::from(c)),
            Self::Markup => format!("&#{};", u32::from(c)),
        }
    }
}

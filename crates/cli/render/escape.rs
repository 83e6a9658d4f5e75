//! Escapes text that others wrote, so that it cannot drive a terminal, a report or a CI runner.

/// Replaces each character that a terminal would obey; a line break or tab becomes a space. Use it
/// on all text from a document, a user or an agent.
pub(crate) fn sanitize(text: impl ToString) -> String {
    let plain = |c| match c {
        '\n' | '\t' => ' ',
        _ if is_unsafe(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.to_string().replace("\r\n", "\n").chars().map(plain).collect()
}

/// Writes as `\u` escapes the characters that JSON allows and a terminal would obey. The JSON
/// parses to the same value.
pub(crate) fn sanitize_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c != '\n' && is_unsafe(c) {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Whether `c` is a control character, or changes the direction of text.
pub(super) fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Like [`sanitize`], after joining the lines of `text` into one.
pub(crate) fn sanitize_line(text: &str) -> String {
    sanitize(accord_formats::one_line(text))
}

/// Makes `text` one line that is valid in a terminal, XML and HTML alike.
pub(super) fn sanitize_cell(text: impl ToString) -> String {
    let spaced = text.to_string().replace(['\n', '\r', '\t'], " ");
    sanitize(spaced).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// Sanitizes a program's output line by line, and removes its colours.
pub(super) fn sanitize_output(output: &str) -> String {
    let plain = anstream::adapter::strip_str(output).to_string().replace('\t', "    ");
    plain.lines().map(sanitize_cell).collect::<Vec<_>>().join("\n")
}

/// The kind of text that is being escaped, which decides how an escape is written.
#[derive(Clone, Copy)]
pub(crate) enum Syntax {
    Plain,
    Json,
    /// XML, HTML, and Markdown outside code.
    Markup,
}

impl Syntax {
    /// Escapes what GitHub's runner would take for a command: `::` at the start of a line, and
    /// `##[` anywhere. JSON and markup still parse to the same value.
    pub(crate) fn escape_runner_commands(self, text: &str) -> String {
        let mut escaped = String::with_capacity(text.len());
        for line in text.split_inclusive('\n') {
            // The runner's comparisons may skip invisible characters, so only ASCII counts here.
            let mut visible = line.chars().filter(char::is_ascii_graphic);
            let mut opens_command = visible.next() == Some(':') && visible.next() == Some(':');
            let mut hashes = 0;
            for c in line.chars() {
                if (c == ':' && std::mem::take(&mut opens_command)) || (c == '[' && hashes >= 2) {
                    escaped += &self.escape_char(c);
                } else {
                    escaped.push(c);
                }
                if c.is_ascii() {
                    hashes = if c == '#' { hashes + 1 } else { 0 };
                }
            }
        }
        escaped
    }

    fn escape_char(self, c: char) -> String {
        match self {
            Self::Plain => format!("\\{c}"),
            Self::Json => format!("\\u{:04x}", u32::from(c)),
            Self::Markup => format!("&#{};", u32::from(c)),
        }
    }
}

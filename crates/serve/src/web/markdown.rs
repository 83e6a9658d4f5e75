//! Renders a document as HTML. HTML in the document is shown as text, and nothing in it makes the
//! browser fetch anything.

use pulldown_cmark::{
    Alignment, CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd, html,
};

pub(super) fn is_web_address(address: &str) -> bool {
    let scheme = address.split_once("://").map_or("", |(scheme, _)| scheme);
    ["http", "https"].iter().any(|known| scheme.eq_ignore_ascii_case(known))
}

/// Moves a document's heading below the page's own.
fn lower_heading(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 2).unwrap_or(HeadingLevel::H6)
}

pub(super) fn to_html(text: &str) -> String {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let markup = |html: &'static str| Event::Html(html.into());
    // What ends each link or image that is open.
    let mut endings = Vec::new();
    let events = Parser::new_ext(text.trim_start_matches('\u{feff}'), options).map(|event| {
        match event {
            // Comments too: an agent reads them, so whoever approves must see them.
            Event::Html(raw) | Event::InlineHtml(raw) => Event::Text(raw),
            Event::Start(Tag::MetadataBlock(_)) => {
                markup("<details><summary class=\"muted\">Frontmatter</summary><pre class=\"raw\">")
            }
            Event::End(TagEnd::MetadataBlock(_)) => markup("</pre></details>"),
            Event::Start(Tag::HtmlBlock) => markup("<pre class=\"raw\">"),
            Event::End(TagEnd::HtmlBlock) => markup("</pre>"),
            Event::Start(Tag::CodeBlock(_)) => {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
            }
            Event::Start(Tag::Link { ref dest_url, .. }) if is_web_address(dest_url) => {
                endings.push(Event::End(TagEnd::Link));
                event
            }
            Event::Start(Tag::Link { dest_url, .. }) => {
                endings.push(Event::Text(format!(" ({dest_url})").into()));
                Event::Text("".into())
            }
            Event::Start(Tag::Image { dest_url, .. }) => {
                endings.push(Event::Text(format!(" ({dest_url})]").into()));
                Event::Text("[image: ".into())
            }
            Event::End(TagEnd::Link | TagEnd::Image) => endings.pop().unwrap_or(event),
            // Alignment would be an inline style, which the page's policy forbids.
            Event::Start(Tag::Table(columns)) => {
                Event::Start(Tag::Table(vec![Alignment::None; columns.len()]))
            }
            Event::Start(Tag::Heading { level, id, classes, attrs }) => {
                Event::Start(Tag::Heading { level: lower_heading(level), id, classes, attrs })
            }
            Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(lower_heading(level))),
            // Scenarios are often written with no fence, a step on each line.
            Event::SoftBreak => Event::HardBreak,
            other => other,
        }
    });
    let mut page = String::new();
    html::push_html(&mut page, events);
    page
}

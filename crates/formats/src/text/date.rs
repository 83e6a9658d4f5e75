//! Dates at the start of a name or a line.

/// The date that `text` starts with, written `YYYY-MM-DD`.
pub fn leading_date(text: &str) -> Option<jiff::civil::Date> {
    jiff::civil::Date::strptime("%Y-%m-%d", text.trim().get(..10)?).ok()
}

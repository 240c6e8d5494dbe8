//! Keeps users' text as text in CSV, SVG and HTML.

/// A spreadsheet must not take text for a formula.
pub fn csv_field(text: &str) -> String {
    let guard =
        if text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err() { "'" } else { "" };
    if text.contains([',', '"', '\n', '\r']) {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}

/// With its line break.
pub fn csv_line(fields: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    Vec::from_iter(fields.into_iter().map(|field| csv_field(field.as_ref()))).join(",") + "\n"
}

/// For the content of an element, or an attribute in double quotes.
pub fn markup(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    text.replace(|letter: char| letter.is_control() && letter != '\n', " ")
}

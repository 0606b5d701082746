//! Text for XML.

use std::fmt;

/// Displays as character data that is also fit for an attribute. Tabs and line feeds stay as they are
/// only in [`Escaped::content`]. A character that XML 1.0 cannot hold becomes U+FFFD.
#[derive(Clone, Copy)]
pub struct Escaped<'a> {
    text: &'a str,
    keeps_layout: bool,
}

impl<'a> Escaped<'a> {
    /// Text on one line, for an attribute or an element.
    pub fn new(text: &'a str) -> Self {
        Self { text, keeps_layout: false }
    }

    /// Lines of text, for an element.
    pub fn content(text: &'a str) -> Self {
        Self { text, keeps_layout: true }
    }
}

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut plain_from = 0;
        for (at, character) in self.text.char_indices() {
            let spelling = match character {
                '\t' | '\n' if self.keeps_layout => continue,
                '&' => "&amp;",
                '<' => "&lt;",
                '>' => "&gt;",
                '"' => "&quot;",
                '\t' => "&#9;",
                '\n' => "&#10;",
                '\r' => "&#13;",
                '\0'..' ' | '\u{fffe}' | '\u{ffff}' => "\u{fffd}",
                _ => continue,
            };
            f.write_str(&self.text[plain_from..at])?;
            f.write_str(spelling)?;
            plain_from = at + character.len_utf8();
        }
        f.write_str(&self.text[plain_from..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_in_a_text_is_markup() {
        let text = "a[b[0]]>\"é\" &&\t<\x0c\u{ffff}\r\n";
        let start = "a[b[0]]&gt;&quot;é&quot; &amp;&amp;";
        assert_eq!(Escaped::new(text).to_string(), format!("{start}&#9;&lt;\u{fffd}\u{fffd}&#13;&#10;"));
        assert_eq!(Escaped::content(text).to_string(), format!("{start}\t&lt;\u{fffd}\u{fffd}&#13;\n"));
    }
}

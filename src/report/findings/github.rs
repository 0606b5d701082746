//! Workflow commands, which GitHub Actions turns into annotations.

use std::io::{self, Write};

use super::{account, changed_position};
use crate::model::{Finding, Level};
use crate::report::terminal::clean;

/// Prints one command for each finding.
pub fn write(out: &mut dyn Write, findings: &[Finding]) -> io::Result<()> {
    for finding in findings {
        let command = match finding.level {
            Level::Note => "notice",
            level => level.name(),
        };
        let place = &finding.missed;
        let file = escape(&place.path).replace(':', "%3A").replace(',', "%2C");
        let (line, end, id) = (place.start_line, place.end_line, finding.id);
        let message = escape(&account(finding, &changed_position(finding)));
        writeln!(out, "::{command} file={file},line={line},endLine={end},title=Missed fix {id}::{message}")?;
    }
    Ok(())
}

fn escape(text: &str) -> String {
    clean(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

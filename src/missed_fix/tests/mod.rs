//! The finder from text to findings: one commit's files, and a tree.

mod generated;
mod tables;

use super::*;
use crate::model::Finding;

fn find(extension: &str, before: &str, after: &str, copy: &str) -> Vec<Finding> {
    trial::trial(extension, [before, after, copy]).unwrap()
}

fn patched(text: &str, finding: &Finding) -> String {
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let patch = finding.patch.as_ref().unwrap_or_else(|| panic!("{:?} in {text}", finding.no_patch));
    for splice in patch.splices.iter().rev() {
        let start = splice.start_line as usize - 1;
        lines.splice(start..start + splice.removed as usize, splice.added.iter().map(String::as_str));
    }
    lines.concat()
}

#[test]
fn only_the_lines_that_would_change_are_marked_as_lacking() {
    let body = "    open(name);\n    send(name,\n         size + 1,\n         flags);\n    flush(name, size);\n    close(name, flags);\n";
    let old = format!("void put(char *name, int size, int flags)\n{{\n{body}}}\n");
    // The marked lines of a copy, and the lines by which the edit and the copy are named.
    let check = |from: &str, to: &str, copy: &str| {
        let found = &find("c", &old, &old.replace(from, to), copy)[0];
        let marked = found.copy.iter().filter(|line| line.role.is_site());
        let marked: Vec<_> = marked.map(|line| format!("{}{}", line.role.sign(), line.number)).collect();
        format!("{}; {} {}", marked.join(" "), found.changed_line(), found.missed_line())
    };
    assert_eq!(check("size + 1", "size - 1", &old), "!5; 5 5");
    assert_eq!(check("size + 1", "size - 1", &old.replace("1,\n         flags", "1, flags")), "!5; 5 5");
    assert_eq!(check("    send(", "    lock(name);\n    send(", &old), ">4; 4 4");
    assert_eq!(check("    flush(", "    if (size > 0)\n        flush(", &old), ">7; 7 7");
    assert_eq!(check("    flush(name, size);\n", "", &old), "!7; 7 7");
}

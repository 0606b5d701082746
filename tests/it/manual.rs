//! Help, completions and man pages.

use crate::support::Repo;

#[test]
fn every_command_has_examples_completions_and_a_man_page() {
    let repo = Repo::plain();
    let help = repo.stdout(&["--help"]);
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter_map(|line| line[2..].split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.len() >= 7, "{help}");
    let completions = repo.stdout(&["completions", "fish"]);
    repo.stdout(&["man", "--into", "man"]);
    for command in commands {
        assert!(repo.stdout(&[command, "--help"]).contains("Examples:"), "{command}");
        assert!(completions.contains(&format!("-a \"{command}\"")), "{command}");
        assert!(repo.path().join(format!("man/clonefate-{command}.1")).exists(), "{command}");
    }
    assert!(repo.stdout(&["man"]).contains(".TH clonefate 1"));
}

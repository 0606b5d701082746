//! The remote's address, as a project name and a web page.

use git2::Repository;

const FORGES: &[&str] = &["github.com", "bitbucket.org", "codeberg.org", "salsa.debian.org"];

/// A network address without its scheme, credentials and port.
pub(super) struct Remote {
    host: String,
    path: String,
}

impl Remote {
    /// `origin`, or else the first remote.
    pub fn of(repository: &Repository) -> Option<Self> {
        let config = repository.config().ok()?;
        let url = |name: &str| config.get_string(&format!("remote.{name}.url")).ok();
        let first = || url(str::from_utf8(repository.remotes().ok()?.get_bytes(0)?).ok()?);
        Self::parse(&url("origin").or_else(first)?)
    }

    fn parse(url: &str) -> Option<Self> {
        // A password may hold any character, so everything up to the last `@` goes.
        let (has_scheme, rest) = url.split_once("://").map_or((false, url), |(_, rest)| (true, rest));
        let (authority, path) = rest.rsplit('@').next()?.split_once(if has_scheme { '/' } else { ':' })?;
        let host = authority.split(':').next()?.to_ascii_lowercase();
        let path = path.split(['?', '#']).next()?.trim_matches('/').trim_end_matches(".git");
        let plain = |text: &str, marks: &str| {
            text.len() > 1 && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
        };
        (plain(&host, ".-") && plain(path, "/._-~+")).then(|| Self { host, path: path.into() })
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or(&self.path)
    }

    pub fn web_url(&self) -> Option<String> {
        let known = FORGES.contains(&self.host.as_str()) || self.host.starts_with("gitlab.");
        known.then(|| format!("https://{}/{}", self.host, self.path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(url: &str) -> Option<String> {
        Remote::parse(url)?.web_url()
    }

    #[test]
    fn every_spelling_gives_the_page_without_credentials() {
        for url in [
            "https://github.com/acme/tool.git",
            "https://user:p@ss/word@GitHub.com/acme/tool/?token=1",
            "git@github.com:acme/tool.git",
            "ssh://git@github.com:22/acme/tool",
        ] {
            assert_eq!(page(url).as_deref(), Some("https://github.com/acme/tool"), "{url}");
        }
    }

    #[test]
    fn other_addresses_have_no_page() {
        for url in [
            "/srv/tool.git",
            "file:///srv/tool",
            "C:/tool",
            "https://example.org/a/b",
            "https://github.com/a\"><b",
        ] {
            assert_eq!(page(url), None, "{url}");
        }
    }
}

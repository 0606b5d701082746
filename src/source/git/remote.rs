//! The remote's address, as a project name and a web page.

use git2::Repository;

/// Where a path starts with one of these, the server is cgit, gitweb or Gerrit, whose pages cannot be
/// told from the address, or it has none.
const PLAIN_SERVERS: &[&str] = &["cgit", "git", "gitroot", "home", "pub", "repos", "srv", "var"];

/// A network address without its credentials.
pub(super) struct Remote {
    /// Empty for the short form, `user@host:path`.
    scheme: String,
    host: String,
    port: Option<u16>,
    path: String,
    /// Whether the user is `git`, which is how forges take SSH connections.
    as_git: bool,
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
        let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
        let (user, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
        let (authority, path) = rest.split_once(if scheme.is_empty() { ':' } else { '/' })?;
        let (host, port) = authority.split_once(':').unwrap_or((authority, ""));
        let path = path.split(['?', '#']).next()?.trim_matches('/').trim_end_matches(".git");
        let plain = |text: &str, marks: &str| {
            text.len() > 1 && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
        };
        (plain(host, ".-") && plain(path, "/._-~+%")).then(|| Self {
            scheme: scheme.into(),
            host: host.to_ascii_lowercase(),
            port: port.parse().ok(),
            path: path.into(),
            as_git: user == "git",
        })
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or(&self.path)
    }

    /// The project's page. GitHub, GitLab, Gitea and Azure DevOps serve it at the address that is
    /// cloned, wherever they are hosted.
    pub fn web_url(&self) -> Option<String> {
        let (host, is_web) = (self.host.as_str(), matches!(self.scheme.as_str(), "http" | "https"));
        let server = match self.port {
            Some(port) if is_web => format!("{}://{host}:{port}", self.scheme),
            None if is_web => format!("{}://{host}", self.scheme),
            // These hosts take SSH connections for the web server.
            _ => format!("https://{}", host.trim_start_matches("ssh.").trim_start_matches("altssh.")),
        };
        let is_azure = matches!(host, "ssh.dev.azure.com" | "vs-ssh.visualstudio.com");
        let is_forge = is_web || self.as_git || host == "github.com" || host.starts_with("gitlab.");
        let bitbucket = |project, name| Some(format!("{server}/projects/{project}/repos/{name}"));
        match self.path.split('/').collect::<Vec<_>>()[..] {
            ["v3", owner, project, name] if is_azure => {
                Some(format!("https://dev.azure.com/{owner}/{project}/_git/{name}"))
            }
            ["scm", project, name] if is_web => bitbucket(project, name),
            [project, name] if self.port == Some(7999) => bitbucket(project, name),
            [first, _, ..] if PLAIN_SERVERS.contains(&first) && host != "github.com" => None,
            _ if host.ends_with(".googlesource.com") || !(is_web || host.contains('.')) => None,
            [_, _, ..] if is_forge || self.path.contains("/_git/") => Some(format!("{server}/{}", self.path)),
            _ => None,
        }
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
    fn azure_and_self_hosted_forges_have_pages() {
        let azure = "https://dev.azure.com/acme/My%20App/_git/tool";
        let bitbucket = "https://code.example.org/projects/app/repos/tool";
        for (url, expected) in [
            ("https://acme@dev.azure.com/acme/My%20App/_git/tool", azure),
            ("git@ssh.dev.azure.com:v3/acme/My%20App/tool", azure),
            ("acme@vs-ssh.visualstudio.com:v3/acme/My%20App/tool", azure),
            ("https://code.example.org/scm/app/tool.git", bitbucket),
            ("ssh://git@code.example.org:7999/app/tool.git", bitbucket),
            ("ssh://git@code.example.org:2222/a/b/tool.git", "https://code.example.org/a/b/tool"),
            ("http://ci:secret@forge:3000/acme/tool.git", "http://forge:3000/acme/tool"),
        ] {
            assert_eq!(page(url).as_deref(), Some(expected), "{url}");
        }
    }

    #[test]
    fn other_addresses_have_no_page() {
        for url in [
            "/srv/tool.git",
            "file:///srv/tool",
            "C:/tool",
            "ada@example.org:code/tool.git",
            "git@work:acme/tool.git",
            "https://example.org/pub/scm/tool.git",
            "https://github.com/a\"><b",
        ] {
            assert_eq!(page(url), None, "{url}");
        }
    }
}

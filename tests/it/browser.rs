//! Drives headless Chromium over its DevTools pipe, and notes every error and request of a page.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{env, thread};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Names the browser. Where it is set, the tests that need one are never skipped.
const SETTING: &str = "CLONEFATE_TEST_BROWSER";
const NAMES: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];
/// Only so that a browser that hangs does not hang the tests.
const PATIENCE: Duration = Duration::from_secs(120);
const FLAGS: [&str; 10] = [
    "--headless",
    "--remote-debugging-pipe",
    "--window-size=1280,900",
    "--no-first-run",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
];

/// A browser with one tab.
pub struct Browser {
    process: Child,
    messages: Receiver<Value>,
    session: Option<Value>,
    calls: u64,
    /// Exceptions, console messages, policy violations, dialogs, and requests for anything but the page.
    complaints: Vec<Value>,
    _profile: TempDir,
}

fn program() -> Option<PathBuf> {
    let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let mut candidates = NAMES.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    env::var_os(SETTING).map(PathBuf::from).or_else(|| candidates.find(|path| path.is_file()))
}

impl Browser {
    /// Starts a browser, or says that the calling test is skipped.
    pub fn start() -> Option<Self> {
        let Some(program) = program() else {
            // Written past the test harness, which shows nothing of a test that passes.
            let test = thread::current().name().unwrap_or_default().to_owned();
            let _ = writeln!(io::stderr(), "SKIPPED {test}: no browser; install Chromium or set {SETTING}");
            return None;
        };
        let profile = TempDir::new().unwrap();
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        // Chromium reads descriptor 3 and writes descriptor 4.
        let mut process = Command::new("sh")
            .args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#])
            .arg(program)
            .args(FLAGS)
            .args(is_root.then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (pipe, (sender, messages)) = (BufReader::new(process.stdout.take().unwrap()), mpsc::channel());
        thread::spawn(move || {
            let mut parsed = pipe.split(0).map_while(|bytes| serde_json::from_slice(&bytes.ok()?).ok());
            parsed.try_for_each(|message| sender.send(message))
        });
        let mut browser =
            Self { process, messages, session: None, calls: 0, complaints: Vec::new(), _profile: profile };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let mut attached = browser.call("Target.attachToTarget", json!({"targetId": tab, "flatten": true}));
        browser.session = Some(attached["sessionId"].take());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        Some(browser)
    }

    fn send(&mut self, method: &str, params: Value) -> io::Result<()> {
        self.calls += 1;
        let mut message = json!({"id": self.calls, "method": method, "params": params});
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        self.process.stdin.as_ref().unwrap().write_all(format!("{message}\0").as_bytes())
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params).expect("the browser has not started, or has stopped");
        let id = self.calls;
        let mut answer = self.wait_for(|message| message["id"] == id);
        assert!(answer["error"].is_null(), "{method}: {answer}");
        answer["result"].take()
    }

    fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.messages.recv_timeout(PATIENCE).expect("the browser does not answer");
            let url = message["params"]["request"]["url"].as_str().unwrap_or_default();
            let is_page = url.starts_with("file:") && message["params"]["type"] == "Document";
            match message["method"].as_str().unwrap_or_default() {
                _ if wanted(&message) => return message,
                "Network.requestWillBeSent" if is_page || url.starts_with("data:") => {}
                "Network.requestWillBeSent"
                | "Runtime.exceptionThrown"
                | "Runtime.consoleAPICalled"
                | "Log.entryAdded"
                | "Page.javascriptDialogOpening" => self.complaints.push(message),
                _ => {}
            }
        }
    }

    /// Loads a file afresh, at an address such as `#/fixes`.
    pub fn open(&mut self, file: &Path, address: &str) -> &mut Self {
        for url in ["about:blank".into(), format!("file://{}{address}", file.display())] {
            self.send("Page.navigate", json!({"url": url})).unwrap();
            self.wait_for(|message| message["method"] == "Page.loadEventFired");
        }
        self
    }

    /// Loads the page again in the same process, which has seen all that the page stored.
    pub fn reload(&mut self) -> &mut Self {
        self.send("Page.reload", json!({})).unwrap();
        self.wait_for(|message| message["method"] == "Page.loadEventFired");
        self
    }

    /// The value of an expression, once the page has drawn what was asked of it before.
    pub fn eval(&mut self, expression: &str) -> Value {
        let settled = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))";
        let expression = format!("{settled}.then(() => {expression})");
        let params = json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
        let mut result = self.call("Runtime.evaluate", params);
        assert!(result["exceptionDetails"].is_null(), "{expression}: {result:#}\n{:#?}", self.complaints);
        result["result"]["value"].take()
    }

    /// The text of each element that a selector finds.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let all = format!("[...document.querySelectorAll({})].map(e => e.textContent)", json!(selector));
        serde_json::from_value(self.eval(&all)).unwrap()
    }

    /// The same, in one string.
    pub fn text(&mut self, selector: &str) -> String {
        self.texts(selector).join("\n")
    }

    /// Runs a statement on `e`, the first element that a selector finds, and waits for the address to change.
    fn steer(&mut self, selector: &str, statement: &str) -> &mut Self {
        let listen = "addEventListener('hashchange', () => done(), {once: true})";
        let element = format!("const e = document.querySelector({})", json!(selector));
        self.eval(&format!("new Promise(done => {{ {listen}; {element}; {statement} }})"));
        self
    }

    /// Clicks a link or a button that changes the address.
    pub fn click(&mut self, selector: &str) -> &mut Self {
        self.steer(selector, "e.focus(); e.click()")
    }

    /// Gives a filter a value.
    pub fn enter(&mut self, selector: &str, value: &str) -> &mut Self {
        let event = "new Event(e.tagName === 'SELECT' ? 'change' : 'input')";
        self.steer(selector, &format!("e.value = {}; e.dispatchEvent({event})", json!(value)))
    }

    /// Types into a field that leaves the address alone.
    pub fn type_into(&mut self, selector: &str, text: &str) -> &mut Self {
        self.eval(&format!("document.querySelector({}).focus()", json!(selector)));
        self.call("Input.insertText", json!({"text": text}));
        self
    }

    /// Presses a key that changes the address, in the element that has the focus.
    pub fn press(&mut self, key: &str) -> &mut Self {
        let event = format!("new KeyboardEvent('keydown', {{key: {}, bubbles: true}})", json!(key));
        self.steer("body", &format!("document.activeElement.dispatchEvent({event})"))
    }

    pub fn back(&mut self) -> &mut Self {
        self.steer("body", "history.back()")
    }

    /// Makes the window this many pixels wide.
    pub fn resize(&mut self, width: u32) -> &mut Self {
        let metrics = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
        self
    }

    /// Takes what has gone wrong so far.
    pub fn complaints(&mut self) -> Vec<Value> {
        self.eval("0");
        std::mem::take(&mut self.complaints)
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.session = None;
        if thread::panicking() || self.send("Browser.close", json!({})).is_err() {
            let _ = self.process.kill();
        }
        let _ = self.process.wait();
    }
}

//! Headless Chromium, driven over WebDriver on loopback.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use base64::Engine;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::sealed;

pub const TAB: &str = "\u{e004}";
pub const ENTER: &str = "\u{e007}";
pub const RIGHT: &str = "\u{e014}";

const FLAGS: &[&str] = &[
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
];

pub struct Browser {
    driver: Child,
    /// Of the session, once there is one.
    url: String,
    _home: TempDir,
}

impl Browser {
    pub fn open(page: &Path) -> Self {
        let home = TempDir::new().unwrap();
        let driver = sealed("chromedriver", home.path()).arg("--port=0").stdout(Stdio::piped()).spawn();
        let mut driver = driver.expect("no chromedriver: run `.ci/install FOLDER`");
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let port = lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.replace('.', ""))).unwrap();
        let mut browser = Self { driver, url: format!("http://127.0.0.1:{port}/session"), _home: home };

        // Chromium does not start as root with its sandbox.
        let args = [FLAGS, if rustix::process::geteuid().is_root() { &["--no-sandbox"] } else { &[] }].concat();
        let wanted = json!({"goog:chromeOptions": {"args": args}, "goog:loggingPrefs": {"browser": "ALL"}});
        let session = browser.post("", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.url += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser.post("/url", json!({"url": format!("file://{}", page.display())}));
        browser
    }

    /// Takes the width of a screen, and its user's choice of `light` or `dark`.
    pub fn become_screen(&self, width: u32, scheme: &str) {
        let size = json!({
            "width": width, "height": 900, "screenWidth": width, "screenHeight": 900, "deviceScaleFactor": 1,
            "mobile": width < 600,
        });
        let media = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        for (command, params) in [("setDeviceMetricsOverride", size), ("setEmulatedMedia", media)] {
            self.post("/goog/cdp/execute", json!({"cmd": format!("Emulation.{command}"), "params": params}));
        }
    }

    /// The value of a JavaScript expression.
    pub fn read(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    pub fn press(&self, key: &str) {
        let strokes = ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key}));
        self.post("/actions", json!({"actions": [{"type": "key", "id": "keys", "actions": strokes}]}));
    }

    /// Presses Tab until what has the focus matches a CSS selector.
    #[track_caller]
    pub fn tab_to(&self, selector: &str) {
        let has_arrived = |_| {
            self.press(TAB);
            self.read(&format!("document.activeElement.matches({selector:?})")) == true
        };
        assert!((0..25).any(has_arrived), "25 presses of Tab do not reach {selector}");
    }

    /// What the console was told, such as that a load or a script was blocked.
    pub fn complaints(&self) -> Value {
        self.post("/se/log", json!({"type": "browser"}))
    }

    /// Leaves `target/tmp/<name>.png`, for a person to look at.
    pub fn screenshot(&self, name: &str) {
        let shot = self.post("/goog/cdp/execute", json!({"cmd": "Page.captureScreenshot", "params": {}}));
        let image = base64::engine::general_purpose::STANDARD.decode(shot["data"].as_str().unwrap()).unwrap();
        fs::write(format!("{}/{name}.png", env!("CARGO_TARGET_TMPDIR")), image).unwrap();
    }

    fn post(&self, path: &str, body: Value) -> Value {
        let output = self.curl(path).args(["--json", &body.to_string()]).output().unwrap();
        assert!(output.status.success(), "{path}: {}", String::from_utf8_lossy(&output.stdout));
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["value"].take()
    }

    fn curl(&self, path: &str) -> Command {
        let mut curl = Command::new("curl");
        curl.args(["--silent", "--fail-with-body", "--noproxy", "*", &format!("{}{path}", self.url)]);
        curl
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _gone = (self.curl("").args(["--request", "DELETE"]).output(), self.driver.kill(), self.driver.wait());
    }
}

//! What an agent printed, in bounded memory: its last words, its own report of a failure, and the record of the rest.

use super::driver::Driver;
use crate::process::{LogTail, Stream};

const CAPACITY: usize = 512 * 1024;
/// An event that is longer than this is not read.
const LONGEST_LINE: usize = 8 << 20;
/// So that one event cannot push all others out of the transcript.
const LONGEST_KEPT: usize = 32 * 1024;
const COMPLAINT_LINES: usize = 3;

#[derive(Default)]
pub(super) struct Said {
    pub text: String,
    pub failure: Option<String>,
    /// The last lines of a `command`'s stderr.
    pub complaint: String,
}

pub(super) struct Transcript {
    driver: Option<&'static Driver>,
    all: LogTail,
    /// Whatever is no event: a `command`'s stdout, or another agent's complaints.
    plain: LogTail,
    stderr: LogTail,
    line: Vec<u8>,
    said: Said,
}

impl Transcript {
    pub fn new(driver: Option<&'static Driver>) -> Self {
        let failure = driver.map(|_| String::new());
        let said = Said { failure, ..Said::default() };
        let (plain, stderr) = Default::default();
        Self { driver, all: LogTail::with_capacity(CAPACITY), plain, stderr, line: Vec::new(), said }
    }

    pub fn push(&mut self, stream: Stream, chunk: &[u8]) {
        match (self.driver, stream) {
            (Some(driver), Stream::Stdout) => {
                for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
                    self.line.extend(piece.iter().take(LONGEST_LINE - self.line.len()));
                    if piece.ends_with(b"\n") {
                        self.end_line(driver);
                    }
                }
            }
            (None, Stream::Stderr) => [&mut self.all, &mut self.stderr].into_iter().for_each(|log| log.push(chunk)),
            _ => [&mut self.all, &mut self.plain].into_iter().for_each(|log| log.push(chunk)),
        }
    }

    fn end_line(&mut self, driver: &Driver) {
        let line = std::mem::take(&mut self.line);
        if serde_json::from_slice(&line).map_or(!line.is_empty(), |event| (driver.read)(&event, &mut self.said)) {
            self.all.push(line[..line.len().min(LONGEST_KEPT)].trim_ascii_end());
            self.all.push(b"\n");
        }
    }

    pub fn finish(mut self) -> (Said, String) {
        if let Some(driver) = self.driver {
            self.end_line(driver);
        }
        let stderr = self.stderr.into_text();
        let lines: Vec<_> = stderr.trim().lines().collect();
        self.said.complaint = lines[lines.len().saturating_sub(COMPLAINT_LINES)..].join("\n");
        let plain = self.plain.into_text().trim().to_owned();
        match &mut self.said.failure {
            None if self.driver.is_none() => self.said.text = plain,
            Some(failure) if failure.is_empty() => {
                *failure = format!("the agent ended without an answer: {plain:.600}")
            }
            _ => {}
        }
        (self.said, self.all.into_text())
    }
}

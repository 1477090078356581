//! Reads JUnit XML from a file or a folder that untrusted code wrote.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use quick_xml::events::{BytesStart, Event};
use rustix::fs::{Mode, OFlags};
use walkdir::WalkDir;

use super::findings::Findings;
use super::{Status, id, node};

const MAX_REPORT_MIB: u64 = 256;
const MAX_DEPTH: usize = 100;
const MAX_FOLDER_ENTRIES: usize = 100_000;

pub fn read(path: &Path, findings: &mut Findings) {
    let files = match path.symlink_metadata() {
        Ok(found) if found.is_dir() => xml_files(path, findings),
        Ok(found) if found.is_file() && found.len() == 0 => return findings.missing("$ORBI_REPORT is empty"),
        Ok(found) if found.is_file() => vec![path.to_owned()],
        Ok(_) => return findings.missing("$ORBI_REPORT is neither a regular file nor a folder"),
        Err(_) => return findings.missing("nothing was written to $ORBI_REPORT"),
    };
    let mut room = MAX_REPORT_MIB << 20;
    let mut found_report = false;
    for file in files {
        let mut document = Document::default();
        let outcome = contents(&file, &mut room)
            .map_err(|error| format!("cannot be read: {error}"))
            .and_then(|bytes| document.parse(&String::from_utf8_lossy(&bytes), findings));
        found_report |= document.is_report;
        if let Err(fault) = outcome {
            let name = file.strip_prefix(path).unwrap_or(&file).to_string_lossy();
            let subject = if name.is_empty() { "the report".to_owned() } else { id::quoted(&name) };
            findings.cut_off(format!("{subject} {fault}"));
        }
    }
    if !found_report {
        findings.missing("$ORBI_REPORT holds no JUnit XML");
    }
}

fn xml_files(folder: &Path, findings: &mut Findings) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for (index, entry) in WalkDir::new(folder).into_iter().enumerate() {
        if index > MAX_FOLDER_ENTRIES {
            findings.cut_off(format!("$ORBI_REPORT holds more than {MAX_FOLDER_ENTRIES} files and folders"));
            break;
        }
        match entry {
            Ok(entry) if entry.file_type().is_dir() || entry.path().extension().is_none_or(|end| end != "xml") => {}
            Ok(entry) if entry.file_type().is_file() => files.push(entry.path().to_owned()),
            Ok(entry) => {
                findings.cut_off(format!("{} is not a regular file", id::quoted(&entry.file_name().to_string_lossy())));
            }
            Err(_) => findings.cut_off("a folder in $ORBI_REPORT cannot be read"),
        }
    }
    files.sort();
    files
}

fn contents(path: &Path, room: &mut u64) -> io::Result<Vec<u8>> {
    // The flags hold even if the file was swapped for a link or a FIFO after it was listed.
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
    let size = file.metadata()?.len();
    let too_large = || io::Error::other(format!("the XML is larger than {MAX_REPORT_MIB} MiB in all"));
    *room = room.checked_sub(size).ok_or_else(too_large)?;
    let mut bytes = Vec::new();
    file.take(size).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[derive(Default)]
struct Document {
    depth: usize,
    is_report: bool,
    /// Node writes a root without attributes.
    bare_root: bool,
    case: Option<Case>,
    counts_failures: bool,
    lists_failures: bool,
}

struct Case {
    depth: usize,
    class: String,
    name: Option<String>,
    failed: bool,
    skipped: bool,
    todo: bool,
}

impl Document {
    /// The error completes a sentence about the file.
    fn parse(&mut self, text: &str, findings: &mut Findings) -> Result<(), String> {
        if text.starts_with("\u{fffd}\u{fffd}") {
            return Err("is not UTF-8".into());
        }
        let mut reader = quick_xml::Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        while !findings.is_full() {
            match reader.read_event() {
                Ok(Event::Start(element)) => {
                    if self.depth == 0 && !matches!(element.local_name().as_ref(), "testsuites" | "testsuite") {
                        // Other XML, such as Maven's summaries, lies beside the reports.
                        return if self.is_report { Err("has other XML after its report".into()) } else { Ok(()) };
                    }
                    self.is_report = true;
                    self.depth += 1;
                    if self.depth > MAX_DEPTH {
                        return Err(format!("nests more than {MAX_DEPTH} deep"));
                    }
                    self.open(&element, findings)?;
                }
                Ok(Event::End(_)) => {
                    if let Some(case) = self.case.take_if(|case| case.depth == self.depth) {
                        case.record(self.bare_root, findings);
                    }
                    self.depth -= 1;
                }
                Ok(Event::Eof) => break,
                Ok(_) => {}
                Err(_) => return Err(format!("is not well-formed XML at byte {}", reader.error_position())),
            }
        }
        if self.depth > 0 || !self.is_report {
            return Err("ends before its XML is complete".into());
        }
        if self.counts_failures && !self.lists_failures {
            return Err("counts failures that it does not list".into());
        }
        Ok(())
    }

    fn open(&mut self, element: &BytesStart, findings: &mut Findings) -> Result<(), String> {
        match (element.local_name().as_ref(), &mut self.case) {
            ("testsuites" | "testsuite", None) => {
                if self.depth == 1 {
                    self.bare_root = element.attributes_raw().is_empty();
                }
                for key in ["failures", "errors"] {
                    let count = attribute(element, key)?.and_then(|count| count.parse::<u64>().ok());
                    self.counts_failures |= count.is_some_and(|count| count > 0);
                }
            }
            ("testcase", Some(_)) => return Err("has a test case inside another".into()),
            ("testcase", None) => {
                // GoogleTest and CTest give the outcome in attributes.
                let outcome = [attribute(element, "status")?, attribute(element, "result")?];
                let is_any = |words: &[&str]| outcome.iter().flatten().any(|word| words.contains(&word.as_str()));
                let failed = is_any(&["fail", "failed", "error"]);
                self.lists_failures |= failed;
                self.case = Some(Case {
                    depth: self.depth,
                    class: attribute(element, "classname")?.unwrap_or_default(),
                    name: attribute(element, "name")?,
                    failed,
                    skipped: is_any(&["notrun", "disabled", "skipped", "suppressed"]),
                    todo: false,
                });
            }
            ("failure" | "error" | "flakyFailure" | "flakyError" | "rerunFailure" | "rerunError", case) => {
                self.lists_failures = true;
                let Some(case) = case else {
                    findings.did_not_load("a suite failed outside any test");
                    return Ok(());
                };
                case.failed = true;
                if attribute(element, "type")?.is_some_and(|kind| kind == "incomplete") {
                    findings.cut_off("a test of `node --test` started and never ended");
                }
                if case.class == "Test suite failed to run"
                    || attribute(element, "message")?.is_some_and(|message| message == "collection failure")
                {
                    findings.did_not_load(format!("{} did not load", id::quoted(case.name.as_deref().unwrap_or(""))));
                }
            }
            ("skipped", Some(case)) => {
                case.skipped = true;
                case.todo = attribute(element, "type")?.is_some_and(|kind| kind == "todo");
            }
            _ => {}
        }
        Ok(())
    }
}

impl Case {
    fn record(self, bare_root: bool, findings: &mut Findings) {
        // pytest names a test only once it has a result.
        let Some(mut name) = self.name else {
            return findings.cut_off("the runner was interrupted in the middle of a test");
        };
        if self.failed && self.class == "pytest" && name == "internal" {
            return findings.cut_off("pytest stopped with an internal error");
        }
        // Surefire and Gradle list a class that failed to start in place of its tests.
        let is_class = matches!(&*name, "" | "initializationError") || name == self.class && !name.contains(' ');
        if self.failed && is_class {
            findings.stopped_at_failure();
        }
        let mut status = match self {
            Case { failed: true, todo: false, .. } => Status::Failed,
            Case { skipped: true, .. } => Status::Skipped,
            _ => Status::Passed,
        };
        let from_node = bare_root && self.class == "test";
        if from_node {
            // Node escapes quotes twice.
            name = name.replace("&quot;", "\"");
        }
        if from_node || (self.failed && self.class == name) {
            status = node::status_of_entry(&name, status, findings);
        }
        findings.record(&id::qualified(&self.class, &name), status);
    }
}

/// Only XML's own escapes are resolved: a value with any other entity stays as written.
fn attribute(element: &BytesStart, key: &str) -> Result<Option<String>, String> {
    // The check for duplicate attributes takes quadratic time.
    for attribute in element.attributes().with_checks(false) {
        let attribute = attribute.map_err(|_| "has a malformed attribute")?;
        if attribute.key.0 == key {
            let value = &*attribute.value;
            return Ok(Some(quick_xml::escape::unescape(value).unwrap_or(value.into()).into_owned()));
        }
    }
    Ok(None)
}

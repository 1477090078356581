//! Thins out a check's log, so that its end shows the failures.

use std::collections::HashMap;

use super::go::Event;
use super::libtest::run_header;
use super::lines::plain;
use super::tap_line::{self, Line};
use crate::config::ReportFormat;

/// The log as a person wants to read it. It may start or end anywhere, and may have stderr mixed in.
pub fn legible(format: Option<ReportFormat>, log: &str) -> String {
    let thin = match format {
        None | Some(ReportFormat::Junit) => return log.to_owned(),
        Some(ReportFormat::Go) => go,
        Some(ReportFormat::Tap) => tap,
        Some(ReportFormat::Libtest) => libtest,
    };
    let lines: Vec<_> = log.lines().map(plain).collect();
    let text = thin(&lines.iter().map(|line| &**line).collect::<Vec<_>>());
    if text.trim().is_empty() { log.to_owned() } else { text }
}

fn go(lines: &[&str]) -> String {
    let events: Vec<_> = lines.iter().map(|line| Event::parse(line)).collect();
    let mut went_well = HashMap::new();
    for event in events.iter().flatten() {
        if let (Some(test), "pass" | "skip" | "fail") = (&event.test, event.action.as_str()) {
            *went_well.entry((&event.package, test)).or_insert(true) &= event.action != "fail";
        }
    }
    let mut text = String::new();
    for (line, event) in lines.iter().zip(&events) {
        match event {
            None => text.extend([*line, "\n"]),
            Some(Event { package, test: Some(test), .. }) if went_well.get(&(package, test)) == Some(&true) => {}
            Some(event) => text.push_str(&event.output),
        }
    }
    text
}

fn tap(lines: &[&str]) -> String {
    let mut kept = Vec::new();
    // The latest comment, which may title the results after it, and whether one of those has passed.
    let mut comment: Option<(&str, bool)> = None;
    let mut after_pass = false;
    let mut yaml_indent = None;
    for &line in lines {
        let (indent, text) = tap_line::indented(line);
        if yaml_indent.is_some() || (text == "---" && indent > 0) {
            yaml_indent =
                if yaml_indent == Some(indent) && text == "..." { None } else { yaml_indent.or(Some(indent)) };
            if !after_pass && !is_runner_frame(text) {
                kept.push(line);
            }
            continue;
        }
        after_pass = false;
        match tap_line::parse(text) {
            Line::Point(point) if point.ok => {
                after_pass = true;
                comment = comment.map(|(line, _)| (line, true));
            }
            Line::Comment(_) => kept.extend(comment.replace((line, false)).filter(|old| !old.1).map(|old| old.0)),
            Line::Subtest(_) | Line::Version => {}
            Line::Plan(_) if indent > 0 => {}
            Line::Other if text.is_empty() => {}
            Line::Plan(_) => {
                kept.extend(comment.take().filter(|old| !old.1).map(|old| old.0).into_iter().chain([line]))
            }
            _ => kept.extend(comment.take().map(|old| old.0).into_iter().chain([line])),
        }
    }
    kept.extend(comment.map(|last| last.0));
    joined(kept)
}

fn is_runner_frame(text: &str) -> bool {
    text.contains("node:internal/") || text.contains("node:async_hooks") || text.contains("node_modules/tape/")
}

fn libtest(lines: &[&str]) -> String {
    let mut kept: Vec<&str> = Vec::new();
    let mut in_failures = false;
    for &line in lines {
        in_failures = line == "failures:" || (in_failures && !line.starts_with("test result: FAILED"));
        let outcome = line.strip_prefix("test ").and_then(|rest| rest.split_once(" ... ")).map(|(_, outcome)| outcome);
        let is_noise = outcome.is_some_and(|outcome| outcome == "ok" || outcome.starts_with("ignored"))
            || run_header(line).is_some()
            || line.starts_with("test result: ok.")
            || ["   Compiling ", "    Finished ", "     Running ", "   Doc-tests "]
                .iter()
                .any(|it| line.starts_with(it));
        let repeats_a_blank = line.is_empty() && kept.last().is_none_or(|last| last.is_empty());
        if (in_failures || !is_noise) && !repeats_a_blank {
            kept.push(line);
        }
    }
    joined(kept)
}

fn joined(lines: Vec<&str>) -> String {
    lines.into_iter().flat_map(|line| [line, "\n"]).collect()
}

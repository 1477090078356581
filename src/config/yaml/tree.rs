//! YAML text to a tree that knows where each node stands.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::{Marker, ScanError, TScalarStyle};

use super::node::{Content, Extent, Key, Node};
use super::quoted;
use crate::config::{Location, Mistake, SourceFile};

const MOST_LEVELS: usize = 32;
/// Each takes hundreds of bytes by the time it is checked.
const MOST_VALUES: usize = 250_000;
const MOST_COPIED: usize = 16 << 20;
const QUOTE_IT: &str = "Put text that starts with `*`, `&` or `!` in quotes.";

/// `None` after a mistake that the rest of the file cannot be read past.
pub fn parse(file: &Arc<SourceFile>, mistakes: &mut Vec<Mistake>) -> Option<Node> {
    let line_starts = [0].into_iter().chain(file.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let parser = Parser::new_from_str(&file.text);
    Reader { file, mistakes, parser, line_starts, last: (0, 0, 0), anchors: HashMap::new(), copied: 0, values: 0 }
        .document()
}

struct Reader<'a> {
    file: &'a Arc<SourceFile>,
    mistakes: &'a mut Vec<Mistake>,
    parser: Parser<std::str::Chars<'a>>,
    line_starts: Vec<usize>,
    /// The line, column and offset last looked up, so that a long line is walked once.
    last: (usize, usize, usize),
    anchors: HashMap<usize, (Extent, Content)>,
    copied: usize,
    values: usize,
}

impl Reader<'_> {
    fn document(&mut self) -> Option<Node> {
        let mut root = Node { span: 0..0, content: Content::Map(Vec::new()) };
        let mut seen = false;
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return Some(root),
                (Event::StreamStart | Event::DocumentStart | Event::DocumentEnd, _) => {}
                (event, start) => {
                    let node = self.node(event, start, 0)?;
                    match node.content {
                        Content::Null => {}
                        _ if seen => {
                            self.report(node.span, "a second YAML document", "Move it to a file of its own.");
                        }
                        _ => (root, seen) = (node, true),
                    }
                }
            }
        }
    }

    fn node(&mut self, event: Event, start: usize, level: usize) -> Option<Node> {
        let (anchor, is_tagged) = match &event {
            Event::Scalar(_, _, anchor, tag) | Event::SequenceStart(anchor, tag) | Event::MappingStart(anchor, tag) => {
                (*anchor, tag.is_some())
            }
            _ => (0, false),
        };
        self.require_depth(level, start)?;
        self.values += 1;
        if self.values > MOST_VALUES {
            let message = format!("the file has more than {MOST_VALUES} keys and values");
            self.report(self.word(start), message, "Put globs in place of long lists.");
            return None;
        }
        if is_tagged {
            let at = self.file.text[..start].rfind('!').unwrap_or(start);
            let at = self.file.text[..at].trim_end_matches('!').len();
            self.report(self.word(at), "YAML tags are not supported", QUOTE_IT);
        }
        let mut node = match event {
            Event::Scalar(text, style, ..) => self.scalar(text, style, start),
            Event::SequenceStart(..) => self.list(start, level + 1)?,
            Event::MappingStart(..) => self.map(start, level + 1)?,
            Event::Alias(anchor) if let Some(&(extent, _)) = self.anchors.get(&anchor) => {
                self.require_depth(level + extent.levels, start)?;
                self.copy(extent, start)?;
                Node { span: self.word(start), content: self.anchors[&anchor].1.clone() }
            }
            _ => {
                self.report(self.word(start), "an alias stands inside what it names", "Write the value out.");
                Node { span: self.word(start), content: Content::Refused }
            }
        };
        if is_tagged && matches!(node.content, Content::Null) {
            node.content = Content::Refused;
        }
        if anchor != 0 {
            let extent = node.extent();
            self.copy(extent, start)?;
            self.anchors.insert(anchor, (extent, node.content.clone()));
        }
        Some(node)
    }

    fn require_depth(&mut self, level: usize, start: usize) -> Option<()> {
        if level > MOST_LEVELS {
            let message = format!("lists and maps are nested more than {MOST_LEVELS} deep");
            self.report(self.word(start), message, "Look for brackets or dashes that do not belong.");
        }
        (level <= MOST_LEVELS).then_some(())
    }

    /// A few lines of aliases can stand for gigabytes.
    fn copy(&mut self, extent: Extent, start: usize) -> Option<()> {
        self.copied += extent.bytes;
        if self.copied > MOST_COPIED {
            let message = format!("anchors and aliases stand for more than {} MiB", MOST_COPIED >> 20);
            self.report(self.word(start), message, "Use fewer, and share settings through config.yml.");
        }
        (self.copied <= MOST_COPIED).then_some(())
    }

    fn scalar(&self, text: String, style: TScalarStyle, start: usize) -> Node {
        let rest = &self.file.text[start..];
        let plain = style == TScalarStyle::Plain;
        let span = match style {
            _ if plain && !text.contains('\n') && rest.starts_with(&text) => start..start + text.len(),
            TScalarStyle::SingleQuoted | TScalarStyle::DoubleQuoted => start..start + quoted_length(rest),
            _ => start..start + rest.find('\n').unwrap_or(rest.len()),
        };
        let null = plain && matches!(text.as_str(), "" | "~" | "null" | "Null" | "NULL");
        Node { span, content: if null { Content::Null } else { Content::Scalar(text) } }
    }

    fn list(&mut self, start: usize, level: usize) -> Option<Node> {
        let mut items: Vec<Node> = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, end) => {
                    let span = self.collection(start, end, items.first().map(|item| &item.span));
                    return Some(Node { span, content: Content::List(items) });
                }
                (event, at) => {
                    let mut item = self.node(event, at, level)?;
                    if item.span.is_empty() {
                        item.span = self.bare_dash_before(at).unwrap_or(item.span);
                    }
                    items.push(item);
                }
            }
        }
    }

    /// The parser places an empty entry at whatever follows it.
    fn bare_dash_before(&self, next: usize) -> Option<Range<usize>> {
        let text = &self.file.text;
        let count = self.line_starts.partition_point(|&start| start <= next) - usize::from(next < text.len());
        let content = |&start: &usize| (start, text[start..].split(['\n', '#']).next().unwrap_or_default().trim_end());
        let (start, line) = self.line_starts[..count].iter().rev().map(content).find(|(_, line)| !line.is_empty())?;
        line.ends_with('-').then(|| start + line.len() - 1..start + line.len())
    }

    fn map(&mut self, start: usize, level: usize) -> Option<Node> {
        let mut entries: Vec<(Key, Node)> = Vec::new();
        let (mut names, mut merged) = (HashSet::new(), Vec::new());
        loop {
            let (event, at) = self.next()?;
            if event == Event::MappingEnd {
                // The map's own keys win, and then those merged first.
                entries.extend(merged.into_iter().filter(|(key, _): &(Key, Node)| names.insert(key.name.clone())));
                let span = self.collection(start, at, entries.first().map(|(key, _)| &key.span));
                return Some(Node { span, content: Content::Map(entries) });
            }
            let Node { span, content: key } = self.node(event, at, level)?;
            let (event, at) = self.next()?;
            let mut value = self.node(event, at, level)?;
            match key {
                Content::Scalar(name) if name == "<<" => match value.into_entries() {
                    Some(more) => merged.extend(more),
                    None => self.report(span, "`<<` takes a map or a list of maps", "Give it an alias of a map."),
                },
                Content::Scalar(name) => {
                    if !names.insert(name.clone()) {
                        let message = format!("duplicate key {}", quoted(&name));
                        self.report(span.clone(), message, "Keep one of the two, or join their values.");
                    }
                    if matches!(value.content, Content::Null) {
                        value.span = span.clone();
                    }
                    entries.push((Key { name, span }, value));
                }
                Content::Refused => {}
                _ => {
                    self.report(span, "a key must be text", "Put the key, or a value that starts with `{`, in quotes.")
                }
            }
        }
    }

    fn collection(&self, start: usize, end: usize, first: Option<&Range<usize>>) -> Range<usize> {
        let text = &self.file.text;
        let bracketed = text[start..].starts_with(['[', '{']) && text[end..].starts_with([']', '}']);
        if bracketed && text.get(start..end).is_some_and(|inside| !inside.contains('\n')) {
            return start..end + 1;
        }
        first.cloned().unwrap_or_else(|| self.word(start))
    }

    fn next(&mut self) -> Option<(Event, usize)> {
        match self.parser.next_token() {
            Ok((event, marker)) => Some((event, self.offset(marker))),
            Err(error) => {
                self.syntax_error(&error);
                None
            }
        }
    }

    fn syntax_error(&mut self, error: &ScanError) {
        let start = self.offset(*error.marker());
        let text = self.file.text.trim_end();
        // An error at the end of the file is shown on the last line that has text.
        let start = if start < text.len() { start } else { text.rfind('\n').map_or(0, |at| at + 1) };
        let suggestion = match error.info() {
            _ if text[start..].starts_with(['*', '&', '!']) => QUOTE_IT,
            _ if text[start..].starts_with("```") => "Remove the Markdown fence around the YAML.",
            _ if [":\u{a0}", "\n\u{a0}", "-\u{a0}"].iter().any(|pasted| text.contains(pasted)) => {
                "Replace the no-break spaces (U+00A0) in this file with plain spaces."
            }
            info if info.contains("tab") => "Indent with spaces.",
            info if info.contains("escape") => "Use single quotes around text that has backslashes.",
            info if info.contains("mapping values") => "Check the indentation, and put text that holds `: ` in quotes.",
            _ => "Check the indentation, brackets and quotes here and on the lines above.",
        };
        self.report(self.word(start), format!("not valid YAML: {}", error.info()), suggestion);
    }

    /// Goes by line and column, since a marker's index mixes characters with bytes.
    fn offset(&mut self, marker: Marker) -> usize {
        let text = &self.file.text;
        let (column, from) = match self.last {
            (line, column, offset) if line == marker.line() && column <= marker.col() => (column, offset),
            _ => (0, self.line_starts.get(marker.line().saturating_sub(1)).copied().unwrap_or(text.len())),
        };
        let offset = text[from..].char_indices().nth(marker.col() - column).map_or(text.len(), |(at, _)| from + at);
        self.last = (marker.line(), marker.col(), offset);
        offset
    }

    fn word(&self, start: usize) -> Range<usize> {
        let rest = &self.file.text[start..];
        start..start + rest.find([' ', '\n', ',']).unwrap_or(rest.len())
    }

    fn report(&mut self, span: Range<usize>, message: impl Into<String>, suggestion: &str) {
        self.mistakes.push(Mistake::new(Location { file: self.file.clone(), span }, message, suggestion));
    }
}

/// The bytes from the opening quote of `text` through the closing one, or to the end of the line.
fn quoted_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = 1;
    loop {
        match (bytes.first(), bytes.get(at..).unwrap_or_default()) {
            (_, [] | [b'\n', ..]) => return at.min(bytes.len()),
            (Some(b'"'), [b'\\', b'"' | b'\\', ..]) | (Some(b'\''), [b'\'', b'\'', ..]) => at += 2,
            (Some(quote), [next, ..]) if next == quote => return at + 1,
            _ => at += 1,
        }
    }
}

//! Places in configuration files, and the mistakes at them.

use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Located<T> {
    pub value: T,
    pub at: Location,
}

/// A stretch of a configuration file.
#[derive(Clone, Debug)]
pub struct Location {
    pub file: Arc<SourceFile>,
    /// Byte offsets into the file's text.
    pub span: Range<usize>,
}

#[derive(Debug)]
pub struct SourceFile {
    /// From the repository's root.
    pub path: String,
    /// Without a byte order mark, and with `\n` between lines.
    pub text: String,
}

impl Location {
    pub fn first_line(file: &Arc<SourceFile>) -> Self {
        Self { file: file.clone(), span: 0..file.text.find('\n').unwrap_or(file.text.len()) }
    }

    /// Of a task that no file declares.
    pub fn nowhere() -> Self {
        Self::first_line(&Arc::new(SourceFile { path: String::new(), text: String::new() }))
    }

    /// Counted from 1.
    pub fn line(&self) -> usize {
        self.file.text[..self.span.start].matches('\n').count() + 1
    }

    pub fn text(&self) -> &str {
        &self.file.text[self.span.clone()]
    }
}

/// Something that a person has to correct in `.orbi/`.
#[derive(Clone, Debug)]
pub struct Mistake {
    pub at: Location,
    pub message: String,
    pub suggestion: String,
}

impl Mistake {
    pub fn new(at: Location, message: impl Into<String>, suggestion: impl Into<String>) -> Self {
        Self { at, message: message.into(), suggestion: suggestion.into() }
    }
}

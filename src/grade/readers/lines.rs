//! Cuts a byte stream into lines of plain text.

use std::borrow::Cow;

use crate::git::ByteSlice;

pub const MAX_LINE_MIB: usize = 8;

#[derive(Default)]
pub struct Lines {
    partial: Vec<u8>,
    overflowed: bool,
}

impl Lines {
    pub fn push(&mut self, chunk: &[u8], mut each: impl FnMut(&str)) {
        for piece in chunk.lines_with_terminator() {
            let text = piece.strip_suffix(b"\n").unwrap_or(piece);
            let room = (MAX_LINE_MIB << 20) - self.partial.len();
            self.overflowed |= text.len() > room;
            self.partial.extend_from_slice(&text[..text.len().min(room)]);
            if text.len() < piece.len() {
                self.emit(&mut each);
            }
        }
    }

    /// Gives the last line, if it had no line end.
    pub fn flush(&mut self, each: impl FnMut(&str)) {
        if !self.partial.is_empty() {
            self.emit(each);
        }
    }

    /// Whether the end of some line was dropped.
    pub fn overflowed(&self) -> bool {
        self.overflowed
    }

    fn emit(&mut self, mut each: impl FnMut(&str)) {
        each(&plain(&String::from_utf8_lossy(&self.partial)));
        self.partial.clear();
    }
}

/// One line without its byte order mark, carriage return and colours.
pub fn plain(line: &str) -> Cow<'_, str> {
    uncoloured(line.trim_start_matches('\u{feff}').trim_end_matches('\r'))
}

pub fn uncoloured(text: &str) -> Cow<'_, str> {
    if text.contains('\x1b') { anstream::adapter::strip_str(text).to_string().into() } else { text.into() }
}

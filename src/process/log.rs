//! The end of a command's output, in bounded memory.

use std::collections::VecDeque;

const CAPACITY: usize = 32 * 1024;
const CAPACITY_BEFORE_THINNING: usize = 8 * 1024 * 1024;

pub struct LogTail {
    bytes: VecDeque<u8>,
    capacity: usize,
    cut: bool,
}

impl Default for LogTail {
    fn default() -> Self {
        Self { bytes: VecDeque::new(), capacity: CAPACITY, cut: false }
    }
}

impl LogTail {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { capacity, ..Self::default() }
    }

    /// For output in which thousands of passes may follow a failure. End it with [`Self::into_thinned`].
    pub fn for_thinning() -> Self {
        Self::with_capacity(CAPACITY_BEFORE_THINNING)
    }

    /// The usual length of the end of what `thin` leaves.
    pub fn into_thinned(self, thin: impl FnOnce(&str) -> String) -> String {
        let mut tail = Self::default();
        tail.push(thin(&self.into_text()).as_bytes());
        tail.into_text()
    }

    pub fn push(&mut self, chunk: &[u8]) {
        self.bytes.extend(chunk);
        if let Some(excess @ 1..) = self.bytes.len().checked_sub(self.capacity) {
            self.bytes.drain(..excess);
            self.cut = true;
        }
    }

    /// Whole lines only: half a line could hold half a secret, which redaction would miss.
    pub fn into_text(mut self) -> String {
        let text = String::from_utf8_lossy(self.bytes.make_contiguous());
        match text.split_once('\n') {
            _ if !self.cut => text.into_owned(),
            Some((_, whole_lines)) => whole_lines.to_owned(),
            None => String::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endless_output_keeps_only_the_last_whole_lines() {
        let mut log = LogTail::default();
        for number in 0..100_000 {
            log.push(format!("line {number}\n").as_bytes());
        }
        let text = log.into_text();
        assert!(text.len() <= CAPACITY);
        assert!(text.starts_with("line 9") && text.ends_with("line 99999\n"), "{text}");
    }
}

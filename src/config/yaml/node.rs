//! A YAML value that knows where it stands.

use std::ops::Range;

#[derive(Clone)]
pub struct Node {
    /// Within one line. A list or map that has more lines stands at its first entry.
    pub span: Range<usize>,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    Null,
    Scalar(String),
    List(Vec<Node>),
    Map(Vec<(Key, Node)>),
    /// Its mistake is already reported.
    Refused,
}

#[derive(Clone)]
pub struct Key {
    pub name: String,
    pub span: Range<usize>,
}

/// How much a copy of a node takes.
#[derive(Clone, Copy)]
pub struct Extent {
    pub bytes: usize,
    pub levels: usize,
}

impl Node {
    pub fn extent(&self) -> Extent {
        let own = |text: &str| Extent { bytes: size_of::<Self>() + text.len(), levels: 0 };
        let with = |outer: Extent, name: &str, inner: &Self| {
            let Extent { bytes, levels } = inner.extent();
            Extent { bytes: outer.bytes + name.len() + bytes, levels: outer.levels.max(levels + 1) }
        };
        match &self.content {
            Content::Null | Content::Refused => own(""),
            Content::Scalar(text) => own(text),
            Content::List(items) => items.iter().fold(own(""), |outer, item| with(outer, "", item)),
            Content::Map(entries) => entries.iter().fold(own(""), |outer, (key, value)| with(outer, &key.name, value)),
        }
    }

    /// What `<<` takes from a map, or from a list of maps.
    pub fn into_entries(self) -> Option<Vec<(Key, Self)>> {
        match self.content {
            Content::Map(entries) => Some(entries),
            Content::List(maps) => Some(maps.into_iter().map(Self::into_entries).collect::<Option<Vec<_>>>()?.concat()),
            Content::Refused => Some(Vec::new()),
            Content::Null | Content::Scalar(_) => None,
        }
    }
}

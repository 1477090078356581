//! The roles of a harness, and what each is told: its instructions, the material, and what to leave behind.

use super::record::Finding;
use crate::config::{Harness, Step};

/// A longer text is cut, so that one generated file does not fill the model's context.
const LONGEST_SECTION: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Enrich,
    Tester,
    Implement,
    Review,
}

macro_rules! texts {
    ($name:literal) => {
        ($name, include_str!(concat!("prompts/", $name, ".md")), include_str!(concat!("prompts/", $name, "-output.md")))
    };
}

impl Role {
    pub const ALL: &[Self] = &[Self::Enrich, Self::Tester, Self::Implement, Self::Review];

    /// Its name, its built-in instructions, and what it has to leave in `ORBI_OUT`.
    pub(super) fn texts(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Enrich => texts!("enrich"),
            Self::Tester => texts!("tester"),
            Self::Implement => texts!("implement"),
            Self::Review => texts!("review"),
        }
    }

    pub fn as_str(self) -> &'static str {
        self.texts().0
    }

    pub fn step(self, harness: &Harness) -> Option<&Step> {
        match self {
            Self::Enrich => harness.enrich.as_ref(),
            Self::Tester => harness.tester.as_ref().filter(|_| harness.guard),
            Self::Implement => Some(&harness.implement),
            Self::Review => harness.review.as_ref(),
        }
    }
}

/// What a role is given to work from, as titled sections.
#[derive(Clone, Default)]
pub struct Material(String);

impl Material {
    /// Adds `text`, unless it is blank, in a fence that it cannot close.
    pub fn with(mut self, title: &str, text: &str) -> Self {
        if text.trim().is_empty() {
            return self;
        }
        let kept = &text[..text.floor_char_boundary(LONGEST_SECTION)];
        let fence = "`".repeat(kept.split(|it| it != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
        self.0 += &format!("\n## {title}\n\n{fence}\n{}\n{fence}\n", kept.trim_end_matches('\n'));
        if kept.len() < text.len() {
            self.0 += &format!("\n{} more bytes are left out.\n", text.len() - kept.len());
        }
        self
    }

    pub fn with_findings(self, title: &str, findings: &[Finding]) -> Self {
        let entries: Vec<_> = findings.iter().map(|it| format!("[{}] {}", it.severity.as_str(), it.text)).collect();
        self.with(title, &entries.join("\n\n"))
    }

    /// A step's own `prompt` replaces only the instructions, so no prompt can lose the issue or the verdict's form.
    pub fn prompt(&self, role: Role, step: &Step) -> String {
        let (_, instructions, output) = role.texts();
        let instructions = step.prompt.as_deref().unwrap_or(instructions).trim_end();
        format!("{instructions}\n{}\n## What to leave\n\n{output}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_close_its_section_and_a_cut_is_named() {
        assert_eq!(Material::default().with("A", "```\n## B\n").with("C", " ").0, "\n## A\n\n````\n```\n## B\n````\n");
        assert!(Material::default().with("A", &"é".repeat(50_001)).0.ends_with("```\n\n2 more bytes are left out.\n"));
    }
}

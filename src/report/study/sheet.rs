//! Sentences and tables, in no format yet. User text in them is not yet escaped.

use serde::Serialize;

use crate::grade::Conclusion;
use crate::report::inert::plain_line;
use crate::report::markdown::{MOST_BYTES, Section, fit};
use crate::report::markup::{code, prose, row};
use crate::report::terminal::{BOLD, DOUBT, indented_table, labelled, paint, style_of};

pub struct Sheet {
    pub conclusion: Conclusion,
    pub headline: String,
    pub blocks: Vec<Block>,
}

/// Names in a sentence are in backticks.
#[derive(Serialize)]
#[serde(tag = "kind", content = "body", rename_all = "lowercase")]
pub enum Block {
    Heading(String),
    Text(String),
    Warning(String),
    Table(Table),
}

#[derive(Serialize)]
pub struct Table {
    /// For those who cannot see the heading above it.
    pub label: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Default, Serialize)]
pub struct Cell {
    pub text: String,
    /// User text, where the others are ours.
    pub is_name: bool,
    /// Follows in brackets, or in small print.
    pub aside: Option<String>,
    pub bar: Option<Bar>,
}

/// An estimate in its interval, as percentages of the bar's width.
#[derive(Serialize)]
pub struct Bar {
    pub low: f64,
    pub at: f64,
    pub high: f64,
    /// Where "no difference" is.
    pub zero: Option<f64>,
}

impl Table {
    pub fn new(label: String, columns: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        Self { label, columns: columns.iter().map(|it| it.to_string()).collect(), rows: rows.into_iter().collect() }
    }

    fn terminal(&self) -> String {
        let body = self.rows.iter().map(|cells| cells.iter().map(|cell| plain_line(&cell.joined())).collect());
        let lines: Vec<Vec<_>> = [self.columns.clone()].into_iter().chain(body).collect();
        indented_table(&lines, 0..0)
    }

    fn markdown(&self) -> String {
        let draw = |cell: &Cell| match (cell.is_name, &cell.aside) {
            (true, Some(aside)) => format!("{} ({aside})", code(&cell.text)),
            (true, None) => code(&cell.text),
            // Two dollar signs on a line would start a formula.
            (false, _) => cell.joined().replace('$', "\\$"),
        };
        let body: String = self.rows.iter().map(|cells| row(&Vec::from_iter(cells.iter().map(draw)))).collect();
        row(&self.columns) + &row(&vec!["---"; self.columns.len()]) + &body
    }
}

impl Cell {
    pub fn name(text: &str) -> Self {
        Self { text: text.to_owned(), is_name: true, ..Self::default() }
    }

    pub fn of(text: impl ToString) -> Self {
        Self { text: text.to_string(), ..Self::default() }
    }

    pub fn aside(self, aside: Option<String>) -> Self {
        Self { aside, ..self }
    }

    fn joined(&self) -> String {
        self.aside.as_ref().map_or_else(|| self.text.clone(), |aside| format!("{} ({aside})", self.text))
    }
}

impl Sheet {
    /// The verdict comes last, next to the prompt.
    pub fn terminal(&self) -> String {
        let mut text = String::new();
        for (at, block) in self.blocks.iter().enumerate() {
            let stands_apart = |block: &Block| matches!(block, Block::Table(_) | Block::Heading(_));
            let before = at.checked_sub(1).map(|before| &self.blocks[before]);
            if before.is_some_and(|before| {
                !matches!(before, Block::Heading(_)) && (stands_apart(before) || stands_apart(block))
            }) {
                text.push('\n');
            }
            text += &match block {
                Block::Heading(heading) => paint(BOLD, &plain_line(heading)),
                Block::Text(sentence) => format!("  {}", plain_line(sentence)),
                Block::Warning(sentence) => labelled(DOUBT, "warning", sentence),
                Block::Table(table) => table.terminal(),
            };
            text.push('\n');
        }
        format!("{text}\n{}\n", paint(style_of(self.conclusion), &plain_line(&self.headline)))
    }

    pub fn markdown(&self) -> String {
        let mark = match self.conclusion {
            Conclusion::Held => "📊",
            Conclusion::Undecided => "⚠️",
            Conclusion::Against | Conclusion::BadUsage => "❌",
        };
        let sections = self.blocks.iter().map(|block| match block {
            Block::Heading(heading) => Section { noun: "heading", text: format!("### {}\n", prose(heading)) },
            Block::Text(sentence) => Section { noun: "note", text: prose(sentence) + "\n" },
            Block::Warning(sentence) => {
                Section { noun: "warning", text: format!("**Warning:** {}\n", prose(sentence)) }
            }
            Block::Table(table) => Section { noun: "table", text: table.markdown() },
        });
        fit(format!("## {mark} orbi · {}\n\n", prose(&self.headline)), sections.collect(), MOST_BYTES)
    }
}

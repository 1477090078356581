//! A guard's table of classes and its examples, for a terminal and as Markdown.

use super::inert::plain_line;
use super::markdown::log as log_block;
use super::markup::{code, prose, row};
use super::terminal::{BAD, BOLD, DIM, DOUBT, indented_table, labelled, mark, paint, problem, warning};
use super::wording::count;
use crate::grade::{Code, Conclusion, Finding};
use crate::guard::{Class, GuardResult};

const MOST_EXAMPLES: usize = 30;

/// Whether no input blocks, which is more than that the gate lets the change through.
pub fn holds(result: &GuardResult) -> bool {
    result.problems.is_empty()
        && result.warnings.iter().all(|it| !matches!(it.code, Code::Regressed | Code::StillWrong))
}

/// What was compared, with each name drawn by `name`.
fn sides(result: &GuardResult, name: fn(&str) -> String) -> String {
    match result.head == result.base {
        true => format!("{} alone", name(&result.head)),
        false => format!("{} against {}", name(&result.head), name(&result.base)),
    }
}

/// The whole result in one sentence, with no user text and no full stop.
pub fn headline(result: &GuardResult) -> String {
    let blocking =
        |class: &Class| class.counts.regressed + usize::from(class.counts.must_fix) * class.counts.still_wrong;
    let inputs = count(result.inputs(), "input");
    let blocking: usize = result.classes.iter().map(blocking).sum();
    match result.conclusion() {
        Conclusion::Held if holds(result) => format!("Passed: none of {inputs} blocks"),
        Conclusion::Held => format!("Not blocked: the head is let through with {blocking} of {inputs} wrong"),
        Conclusion::Undecided => "Could not decide: the guard is not calibrated".to_owned(),
        _ => format!("Failed: blocked by {blocking} of {inputs}"),
    }
}

fn circumstances(result: &GuardResult) -> String {
    format!("{} distinct of {}, seed {}", result.distinct, count(result.inputs(), "input"), result.seed)
}

/// The cells of the table, its heading first. A class's name is drawn by `name`.
fn cells(result: &GuardResult, name: fn(&str) -> String) -> Vec<Vec<String>> {
    let columns = result.columns();
    let heading = ["class", "inputs"].into_iter().chain(columns.iter().map(|standing| standing.as_str())).chain([""]);
    let class = |class: &Class| {
        let numbers = [class.counts.inputs].into_iter().chain(columns.iter().map(|it| class.counts.of(*it)));
        [name(&class.counts.name)].into_iter().chain(numbers.map(|it| it.to_string())).chain([class.remark()]).collect()
    };
    [heading.map(str::to_owned).collect()].into_iter().chain(result.classes.iter().map(class)).collect()
}

fn place(finding: &Finding) -> Option<String> {
    finding.path.as_ref().zip(finding.line).map(|(path, line)| format!("{path}:{line}"))
}

pub fn terminal(result: &GuardResult) -> String {
    let mut lines = vec![format!(
        "{} guard {}: {} {}",
        mark(if holds(result) { Conclusion::Held } else { result.conclusion().and(Conclusion::Undecided) }),
        paint(BOLD, &plain_line(&result.guard)),
        sides(result, plain_line),
        paint(DIM, &format!("({})", circumstances(result))),
    )];
    if !result.classes.is_empty() {
        let rows = cells(result, plain_line);
        lines.push(indented_table(&rows, 1..rows[0].len() - 1));
    }
    for (class, example) in result.examples().into_iter().take(MOST_EXAMPLES) {
        let style = if class.counts.blocks(example.standing) { BAD } else { DOUBT };
        let mut parts = example.parts().into_iter();
        let input = parts.next().map(|(_, input)| input).unwrap_or_default();
        let title = format!("{} in {}", example.standing.as_str(), plain_line(&class.counts.name));
        lines.push(labelled(style, &title, &plain_line(&input)));
        let part =
            |(label, value): (String, String)| format!("{} {}", paint(DIM, &plain_line(&label)), plain_line(&value));
        lines.push(format!("    {}", parts.map(part).collect::<Vec<_>>().join("  ")));
    }
    lines.extend(result.warnings.iter().map(warning));
    lines.extend(result.problems.iter().map(|finding| problem(finding, place(finding))));
    lines.join("\n")
}

pub fn markdown(result: &GuardResult) -> String {
    let (name, sides) = (code(&result.guard), sides(result, code));
    let mut text = format!("### Guard {name}: {sides}\n\n{}. ({})\n", headline(result), circumstances(result));
    for problem in &result.problems {
        text += &format!("\n**{}** {}\n", code(problem.code.as_str()), prose(&problem.message));
        text += &format!("{}\n**Next:** {}\n", log_block(problem.log.as_deref()), prose(&problem.next));
    }
    if !result.classes.is_empty() {
        let mut rows = cells(result, code);
        rows.insert(1, vec!["---".to_owned(); rows[0].len()]);
        text += "\n";
        text.extend(rows.iter().map(|cells| row(cells)));
    }
    text += "\n";
    for (class, example) in result.examples().into_iter().take(MOST_EXAMPLES) {
        let parts = example.parts().into_iter().map(|(label, value)| format!("{} {}", prose(&label), code(&value)));
        let parts = parts.collect::<Vec<_>>().join(", ");
        text += &format!("- **{}** in {}: {parts}\n", example.standing.as_str(), code(&class.counts.name));
    }
    for finding in &result.warnings {
        let kind = code(finding.code.as_str());
        text += &format!("\n**Warning** {kind}: {} {}\n", prose(&finding.message), prose(&finding.next));
    }
    text
}

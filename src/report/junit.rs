//! Calibration as JUnit XML, with one test for each task.

use anyhow::Result;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::excerpt::log_end;
use super::inert::{plain, plain_line};
use crate::grade::{Conclusion, TaskResult};

pub fn junit(tasks: &[TaskResult]) -> Result<Vec<u8>> {
    let with = |element| tasks.iter().filter(|task| refusal(task) == Some(element)).count().to_string();
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let counts = [tasks.len().to_string(), with("failure"), with("error")];
    let attributes =
        [("name", "orbi calibrate"), ("tests", &counts[0]), ("failures", &counts[1]), ("errors", &counts[2])];
    let suite = writer.create_element("testsuite").with_attributes(attributes);
    suite.write_inner_content(|writer| tasks.iter().try_for_each(|task| case(writer, task)))?;
    Ok([writer.into_inner(), b"\n".to_vec()].concat())
}

/// The element that says why a task is not calibrated.
fn refusal(task: &TaskResult) -> Option<&'static str> {
    (!task.calibrated).then(|| if Conclusion::of(&task.problems) == Conclusion::Against { "failure" } else { "error" })
}

fn case(writer: &mut Writer<Vec<u8>>, task: &TaskResult) -> std::io::Result<()> {
    let seconds = format!("{:.3}", task.revisions.iter().fold(0.0, |sum, revision| sum + revision.seconds));
    let name = legal(plain_line(&task.name));
    let attributes = [("classname", "calibration"), ("name", &name), ("time", &seconds)];
    let case = writer.create_element("testcase").with_attributes(attributes);
    let Some(element) = refusal(task) else { return case.write_empty().map(drop) };
    let codes: Vec<_> = task.problems.iter().map(|problem| problem.code.as_str()).collect();
    let details = task.problems.iter().map(|problem| {
        let log = problem.log.as_deref().map(log_end).unwrap_or_default();
        format!("{}\n{}\n{log}\n", problem.message, problem.next)
    });
    let details = legal(plain(&details.collect::<String>()));
    let reason = |writer: &mut Writer<Vec<u8>>| {
        let element = writer.create_element(element).with_attribute(("message", codes.join(", ").as_str()));
        element.write_text_content(BytesText::new(&details)).map(drop)
    };
    case.write_inner_content(reason).map(drop)
}

/// Beside the controls, which are spelled out already, XML forbids these two.
fn legal(text: String) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::examples::*;

    #[test]
    fn a_verdict_against_is_a_failure_and_a_doubt_is_an_error() {
        let tasks = [calibrated("fine"), weak("weak <&>\x1b"), broken("broken")];
        insta::assert_snapshot!(String::from_utf8(junit(&tasks).unwrap()).unwrap());
    }
}

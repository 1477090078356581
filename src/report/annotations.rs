//! A document as the workflow commands that mark lines of a pull request.

use super::inert::{plain, plain_line};
use super::{Document, shorten, wording};
use crate::grade::{Finding, ScoreOutcome, TaskResult};

/// The runner's limits, for each level in each step.
const MOST_ANNOTATIONS: usize = 10;
const LONGEST_MESSAGE: usize = 4096;

#[derive(Default)]
pub struct Annotation<'a> {
    title: String,
    message: String,
    file: Option<&'a str>,
    line: Option<usize>,
}

/// One command a line, errors first.
pub fn annotations(document: &Document) -> String {
    let mut errors: Vec<_> = document.problems().map(Annotation::of_finding).collect();
    let mut warnings: Vec<_> = document.warnings().map(Annotation::of_finding).collect();
    for guard in document.guards() {
        errors.extend(guard.problems.iter().map(|finding| Annotation::about(&guard.guard, None, finding)));
        warnings.extend(guard.warnings.iter().map(|finding| Annotation::about(&guard.guard, None, finding)));
    }
    match document {
        Document::Calibration(gate) if gate.is_empty() => warnings.push(Annotation::new(wording::NOTHING_JUDGED)),
        Document::Score(score) if score.outcome != ScoreOutcome::Pass => {
            let causes = score.reason.iter().chain(&score.failed).chain(&score.missing).cloned();
            let message: Vec<_> = [wording::headline(document)].into_iter().chain(causes).collect();
            let annotation = Annotation {
                title: format!("orbi: {} on {}", score.candidate, score.task),
                message: message.join("\n"),
                file: score.calibration.file.as_deref(),
                line: None,
            };
            errors.insert(0, annotation);
        }
        Document::Mistakes(mistakes) => errors.extend(mistakes.iter().map(|mistake| Annotation {
            title: "orbi: mistake in the configuration".to_owned(),
            message: format!("{}\n{}", mistake.message, mistake.suggestion),
            file: Some(&mistake.at.file.path),
            line: Some(mistake.at.line()),
        })),
        Document::Calibration(_) | Document::Score(_) | Document::Guard(_) => {}
    }
    let errors = errors.iter().map(|it| it.command("error"));
    errors.chain(warnings.iter().map(|it| it.command("warning"))).collect()
}

/// An error for each message, on no line of any file.
pub fn errors(messages: impl Iterator<Item = String>) -> String {
    messages.map(|message| Annotation::new(&message).command("error")).collect()
}

/// As many of `commands` as the runner shows. It would drop the others without a word.
pub fn within_limit(commands: &str) -> String {
    let of_level = |level| {
        let start = format!("::{level} ");
        let all: Vec<_> = commands.split_inclusive('\n').filter(|line| line.starts_with(&start)).collect();
        if all.len() <= MOST_ANNOTATIONS {
            return all.concat();
        }
        let (shown, more) = all.split_at(MOST_ANNOTATIONS - 1);
        shown.concat()
            + &Annotation::new(&format!("{} more {level}s are in the job summary.", more.len())).command(level)
    };
    ["error", "warning"].map(of_level).concat()
}

impl<'a> Annotation<'a> {
    pub fn new(message: &str) -> Self {
        Self { title: "orbi".to_owned(), message: message.to_owned(), ..Self::default() }
    }

    fn of_finding((task, finding): (&'a TaskResult, &'a Finding)) -> Self {
        Self::about(&task.name, wording::file(task, finding), finding)
    }

    fn about(name: &str, file: Option<&'a str>, finding: &'a Finding) -> Self {
        Self {
            title: format!("orbi: {} in {name}", finding.code.as_str()),
            message: format!("{}\n{}", finding.message, finding.next),
            file: file.or(finding.path.as_deref()),
            line: finding.line,
        }
    }

    pub fn command(&self, level: &str) -> String {
        let place = self.file.map(|file| format!("file={},line={},", property(file), self.line.unwrap_or(1)));
        let message = data(&shorten(&plain(&self.message), LONGEST_MESSAGE));
        format!("::{level} {}title={}::{message}\n", place.unwrap_or_default(), property(&self.title))
    }
}

/// `text` has been through [`plain`], so it holds no carriage return.
fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&plain_line(text)).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::examples::*;

    #[test]
    fn each_kind_of_document() {
        let documents = [mixed(), gate(Vec::new()), mistakes("bsae")].into_iter().chain(scores());
        insta::assert_snapshot!(documents.map(|document| annotations(&document)).collect::<Vec<_>>().join("----\n"));
    }

    #[test]
    fn properties_and_messages_are_escaped() {
        let annotation = Annotation { file: Some("a,b:c%0A"), line: Some(3), ..Annotation::new("100%\r\n::d") };
        assert_eq!(annotation.command("error"), "::error file=a%2Cb%3Ac%250A,line=3,title=orbi::100%25%0A: :d\n");
    }

    #[test]
    fn the_runners_limits_are_kept() {
        assert_eq!(within_limit(&annotations(&gate(vec![weak("a"); 10]))).matches("bad-passes").count(), 10);
        let text = within_limit(&(annotations(&gate(vec![weak("a"); 10])) + &errors(["void".to_owned()].into_iter())));
        assert_eq!(text.lines().count(), 10);
        assert!(text.ends_with("::2 more errors are in the job summary.\n"), "{text}");
        assert_eq!(Annotation::new(&"é".repeat(5000)).command("error").matches('é').count(), 4095);
    }

    #[test]
    fn the_warnings_of_pinned_tasks_do_not_crowd_out_those_on_the_diff() {
        let warned = |name, kind| TaskResult { kind, warnings: weak(name).problems, ..calibrated(name) };
        let mut tasks = vec![warned("old", crate::grade::Kind::Pinned); 20];
        tasks.push(warned("(change)", crate::grade::Kind::Change));
        assert!(annotations(&gate(tasks)).lines().next().unwrap().contains("(change)"));
    }

    #[test]
    fn hostile_text_adds_no_command() {
        for document in hostile() {
            for line in annotations(&document).lines() {
                let (_, rest) =
                    line.split_once(" file=").filter(|(it, _)| ["::error", "::warning"].contains(it)).unwrap();
                assert_inert(rest);
            }
        }
    }
}

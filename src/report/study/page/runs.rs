//! The grid of tasks by harnesses, and each run's patch, failing tests and transcripts.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Value, context};

use crate::harness::record::{Outcome, Record};
use crate::report::excerpt::Sample;
use crate::report::study::numbers::{dollars, minutes, tokens};
use crate::study::{Archive, Run, RunLine, SetSummary, Summary, tally};

/// A longer file keeps its start and its end.
const LONGEST_FILE: usize = 100_000;
/// What patches and transcripts may take together, so that a browser still opens the page.
const MOST_FILE_BYTES: usize = 20_000_000;

/// The counted runs by task, each with the number that links to it.
fn numbered<'a>(summary: &'a Summary) -> BTreeMap<&'a str, Vec<(usize, &'a RunLine<'a>)>> {
    let mut tasks = BTreeMap::<_, Vec<_>>::new();
    for (number, run) in summary.runs.iter().enumerate().filter(|(_, run)| run.counted) {
        tasks.entry(run.task).or_default().push((number, run));
    }
    tasks
}

pub fn grid(summary: &Summary, set: &SetSummary) -> Value {
    let harnesses: Vec<_> = set.harnesses.iter().map(|score| score.harness.to_owned()).collect();
    let rows = numbered(summary).into_iter().filter(|(_, runs)| runs[0].1.set == set.name).map(|(task, runs)| {
        let cell = |harness: &String| {
            let own = runs.iter().filter(|(_, run)| run.harness == *harness);
            own.map(|(number, run)| Value::from(Serde((number, run.outcome, run.repeat)))).collect::<Vec<_>>()
        };
        context! { task, cells => harnesses.iter().map(cell).collect::<Vec<_>>() }
    });
    context! { rows => rows.collect::<Vec<_>>(), harnesses }
}

pub fn by_task(summary: &Summary, archive: &Archive) -> Result<Vec<Value>> {
    let mut files = files(summary, archive)?;
    let tasks = numbered(summary).into_iter().map(|(name, runs)| {
        let tally = tally(&runs.iter().map(|(_, run)| run.record).collect::<Vec<_>>());
        let runs = runs.iter().map(|(number, run)| self::run(*number, run.record, files.remove(run.id)));
        context! { name, passes => tally.passes, scored => tally.runs, runs => runs.collect::<Vec<_>>() }
    });
    Ok(tasks.collect())
}

fn run(number: usize, record: &Record, files: Option<Vec<Value>>) -> Value {
    let mut spent = vec![format!("{} tokens", tokens(record.tokens.total() as f64))];
    spent.extend(record.cost.map(dollars));
    spent.push(format!("{} min", minutes(record.seconds / 60.0)));
    let tests = |ids: &[String]| Sample::for_list(ids).entries(str::to_owned);
    context! {
        number, files,
        id => &record.id,
        harness => &record.harness,
        repeat => record.repeat,
        rounds => record.rounds,
        outcome => Serde(record.outcome),
        review => Serde(record.review),
        stop => Serde(record.stop),
        reason => record.reason.as_deref(),
        findings => Serde(&record.findings),
        failed => tests(&record.failed),
        missing => tests(&record.missing),
        spent => spent.join(" · "),
    }
}

/// By the run's id, while there is room. Runs that did not pass come first, since those are the ones to read.
fn files<'a>(summary: &'a Summary, archive: &Archive) -> Result<HashMap<&'a str, Vec<Value>>> {
    let stored: HashMap<_, &Run> = archive.runs.iter().map(|run| (run.record.id.as_str(), run)).collect();
    let mut runs: Vec<_> = summary.runs.iter().filter(|run| run.counted).collect();
    runs.sort_by_key(|run| run.outcome == Outcome::Pass);
    let (mut all, mut used) = (HashMap::new(), 0);
    for run in runs {
        if used > MOST_FILE_BYTES {
            break;
        }
        let patch = run.record.patch.iter().map(|name| (name, true));
        let mut files = Vec::new();
        for (name, is_patch) in patch.chain(run.record.transcripts.iter().map(|name| (name, false))) {
            let text = stored[run.id].file(name)?.map(|content| shortened(&content));
            used += text.as_ref().map_or(0, String::len);
            let parts =
                text.as_deref().map(|text| if is_patch { stretches(text) } else { vec![("", text.to_owned())] });
            files.push(context! { name, is_patch, parts => Serde(parts) });
        }
        all.insert(run.id, files);
    }
    Ok(all)
}

fn shortened(content: &[u8]) -> String {
    let Some(cut) = content.len().checked_sub(LONGEST_FILE).filter(|cut| *cut > 0) else {
        return String::from_utf8_lossy(content).into_owned();
    };
    let [start, end] = [&content[..LONGEST_FILE / 2], &content[LONGEST_FILE / 2 + cut..]].map(String::from_utf8_lossy);
    format!("{start}\n… {cut} bytes are left out here; the results folder has them …\n{end}")
}

/// A patch's neighbouring lines of one kind, with the class that colours them.
fn stretches(patch: &str) -> Vec<(&'static str, String)> {
    let class = |line: &str| match line.as_bytes() {
        [b'+', b'+', b'+', b' ', ..] | [b'-', b'-', b'-', b' ', ..] | [b'@', b'@', ..] => "place",
        [b'+', ..] => "added",
        [b'-', ..] => "removed",
        _ => "",
    };
    let lines: Vec<_> = patch.split_inclusive('\n').collect();
    lines.chunk_by(|a, b| class(a) == class(b)).map(|lines| (class(lines[0]), lines.concat())).collect()
}

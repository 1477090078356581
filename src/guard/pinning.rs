//! Getting one reply for each input from a command that may crash or hang on some.
//!
//! All inputs go to one process. If it fails, its lines are only a hint, because output may be buffered or skipped:
//! a value counts when it comes from a run that ended well, and a crash when the input was alone.

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::commands::{Call, Printed, Station};
use super::inputs::{BadLine, Input};
use super::value::Json;
use crate::git::ByteSlice;
use crate::process::Exit;

/// How long several inputs may go without a line before they are tried in smaller groups.
const PATIENCE: Duration = Duration::from_secs(2);
/// Into how many groups a failed one is cut when its output gives no hint.
const PARTS: usize = 8;
/// After this many crashes and no value, a command that also fails without inputs is taken not to start at all.
const CRASHES_AT_START: usize = 20;
/// The rest of a class is skipped after this many crashes that settle its verdict.
const CRASHES_IN_A_CLASS: usize = 200;
/// How many crashes a hang weighs, since it takes far longer to show.
const WEIGHT_OF_A_HANG: usize = 50;

#[derive(Clone, Debug)]
pub enum Reply {
    Value(Json),
    Crashed(Box<Crash>),
    Skipped,
}

#[derive(Clone, Debug)]
pub struct Crash {
    /// `TimedOut` for a hang.
    pub exit: Exit,
    pub log: String,
}

impl Reply {
    pub fn value(&self) -> Option<&Json> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    pub fn crash(&self) -> Option<&Crash> {
        if let Self::Crashed(crash) = self { Some(crash) } else { None }
    }
}

/// Why a command's replies cannot be used.
pub enum Fault {
    UnequalLength {
        inputs: usize,
        lines: usize,
        log: String,
    },
    NotJson(BadLine),
    OutOfTime,
    /// It crashed on a group of inputs, and on none of them alone.
    Unpinned(Crash),
}

/// The search for one command's replies.
pub struct Search<'a> {
    pub station: &'a Station<'a>,
    pub script: &'a str,
    pub inputs: &'a [&'a Input],
    /// Whether a crash on the input at this place already blocks.
    pub blocks: &'a dyn Fn(usize) -> bool,
}

/// What a search has learnt so far.
#[derive(Default)]
struct Progress {
    replies: Vec<Reply>,
    /// The next to try comes last.
    pending: Vec<Group>,
    crashed_groups: Vec<(Range<usize>, Crash)>,
    /// How the command fares without inputs, once it has failed.
    idle: Option<Printed>,
    /// A hint has led to the wrong input.
    buffered: bool,
    /// By class, the weight of the crashes that block.
    weights: Vec<usize>,
}

struct Group {
    places: Range<usize>,
    /// The output of a failed run points to this one input.
    suspect: bool,
}

impl Search<'_> {
    /// One reply for each input, in their order.
    pub async fn run(&self) -> Result<Result<Vec<Reply>, Fault>> {
        let (guard, start) = (self.station.guard, Instant::now());
        let left = || guard.timeout.saturating_sub(start.elapsed());
        let mut progress = Progress {
            replies: vec![Reply::Skipped; self.inputs.len()],
            pending: vec![Group { places: 0..self.inputs.len(), suspect: false }],
            weights: vec![0; self.inputs.iter().map(|input| input.class + 1).max().unwrap_or(0)],
            ..Progress::default()
        };
        while let Some(group) = progress.pending.pop() {
            let is_open = |place: &usize| progress.weights[self.inputs[*place].class] < CRASHES_IN_A_CLASS;
            let places: Vec<_> = group.places.clone().filter(is_open).collect();
            if places.is_empty() {
                continue;
            }
            let printed = self.call(&places, progress.idle.as_ref(), left()).await?;
            if printed.exit.success() {
                progress.buffered |= group.suspect;
                match self.values(printed, places.len()) {
                    Ok(values) => places.iter().zip(values).for_each(|(&at, it)| progress.replies[at] = it),
                    Err(fault) => return Ok(Err(fault)),
                }
            } else if left().is_zero() {
                return Ok(Err(Fault::OutOfTime));
            } else if progress.idle.is_none() {
                // Starting may take long, as when the command compiles, and that is no input's fault.
                progress.idle = Some(self.station.call(Call::new(self.script, left())).await?);
                progress.narrow(&places, printed);
            } else if let [place] = places[..] {
                let weight = if printed.exit == Exit::TimedOut { WEIGHT_OF_A_HANG } else { 1 };
                progress.weights[self.inputs[place].class] += weight * usize::from((self.blocks)(place));
                progress.replies[place] = Reply::Crashed(Box::new(Crash { exit: printed.exit, log: printed.log }));
                if progress.never_starts(place) {
                    break;
                }
            } else {
                progress.narrow(&places, printed);
            }
        }
        Ok(progress.finish())
    }

    async fn call(&self, places: &[usize], idle: Option<&Printed>, limit: Duration) -> Result<Printed> {
        let mut stdin = Vec::new();
        for &place in places {
            stdin.extend_from_slice(self.inputs[place].value.text().as_bytes());
            stdin.push(b'\n');
        }
        let for_one = self.station.guard.input_timeout;
        let wait = if places.len() == 1 { for_one } else { for_one.min(PATIENCE) };
        let mut call = Call { stdin: &stdin, silence: wait, ..Call::new(self.script, limit) };
        if let Some(idle) = idle {
            call.silence += idle.took * 2;
            // Makes the hints exact where the command is in Python.
            call.env.insert("PYTHONUNBUFFERED".into(), "1".into());
        }
        self.station.call(call).await
    }

    fn values(&self, printed: Printed, inputs: usize) -> Result<Vec<Reply>, Fault> {
        let parse = |(index, line)| Json::parse(line).map(Reply::Value).ok_or_else(|| BadLine::new(index, line));
        let values: Result<Vec<_>, _> = printed.stdout.trim_ascii_end().lines().enumerate().map(parse).collect();
        match values.map_err(|line| Fault::NotJson(line.redacted(self.station.stage)))? {
            values if values.len() == inputs => Ok(values),
            values => Err(Fault::UnequalLength { inputs, lines: values.len(), log: printed.log }),
        }
    }
}

impl Progress {
    /// Cuts a group that failed into smaller ones.
    fn narrow(&mut self, places: &[usize], printed: Printed) {
        let (first, end) = (places[0], places[places.len() - 1] + 1);
        let lines = printed.stdout.lines_with_terminator().take_while(|line| line.ends_with(b"\n"));
        let answered = lines.take(places.len() - 1).take_while(|line| Json::parse(line).is_some()).count();
        let group = |places, suspect| Group { places, suspect };
        if answered == 0 && self.buffered {
            let parts = places.chunks(places.len().div_ceil(PARTS)).rev();
            self.pending.extend(parts.map(|part| group(part[0]..part[part.len() - 1] + 1, false)));
        } else {
            let hint = places[answered];
            self.pending.extend([group(hint + 1..end, false), group(hint..hint + 1, true), group(first..hint, false)]);
        }
        // A silence may only have been slowness.
        if printed.exit != Exit::TimedOut {
            self.crashed_groups.push((first..end, Crash { exit: printed.exit, log: printed.log }));
        }
    }

    fn never_starts(&self, latest: usize) -> bool {
        latest + 1 == CRASHES_AT_START
            && self.replies[..latest].iter().all(|reply| reply.crash().is_some())
            && self
                .idle
                .as_ref()
                .zip(self.replies[latest].crash())
                .is_some_and(|(idle, crash)| !idle.exit.success() && (idle.exit, &idle.log) == (crash.exit, &crash.log))
    }

    fn finish(self) -> Result<Vec<Reply>, Fault> {
        let all_answered = |places: &Range<usize>| self.replies[places.clone()].iter().all(|it| it.value().is_some());
        match self.crashed_groups.iter().find(|(places, _)| all_answered(places)) {
            Some((_, crash)) => Err(Fault::Unpinned(crash.clone())),
            None => Ok(self.replies),
        }
    }
}

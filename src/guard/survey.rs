//! The order of a guard's work: inputs and oracles on the base, then the base twice and the head once.

use anyhow::Result;
use tokio::sync::OnceCell;

use super::GuardResult;
use super::commands::{Call, Station, all_files, observer_files};
use super::findings::{self, Command};
use super::inputs::{ADDED_INPUTS, BadLine, Input, Inputs, expectation};
use super::judge::Evidence;
use super::pinning::{Reply, Search};
use super::value::Json;
use crate::config::Guard;
use crate::grade::{Code, Finding, Lab, Side, Stage};

/// What a generator gets as `$ORBI_SEED`. Every language's integers hold it.
#[derive(Clone, Copy, Debug)]
pub struct Seed(pub u32);

impl Seed {
    pub fn fresh() -> Self {
        Self::from_bits(uuid::Uuid::new_v4().as_fields().0)
    }

    /// The same for the same `parts`.
    pub fn of(parts: impl serde::Serialize) -> Self {
        let key = crate::grade::Key::of(parts).to_string();
        Self::from_bits(u32::from_str_radix(&key[..8], 16).expect("a key is hexadecimal"))
    }

    fn from_bits(bits: u32) -> Self {
        Self(bits >> 1)
    }
}

/// Why the inputs cannot be judged.
enum Stop {
    Guard(Finding),
    /// The same command worked on the base.
    Head(Finding),
    Machine(anyhow::Error),
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Self {
        Self::Machine(error)
    }
}

impl From<Finding> for Stop {
    fn from(finding: Finding) -> Self {
        Self::Guard(finding)
    }
}

/// Compares `head` with `base`. An error is the machine's; what is wrong with the guard is in the result.
pub async fn compare(lab: &Lab, guard: &Guard, base: &Side, head: &Side, seed: Seed) -> Result<GuardResult> {
    Survey { lab, guard, base, seed, may_lend_setup: false }.conclude(Some(head)).await
}

/// As [`compare`], but a head that is denied what the setup needs runs on the base's setup. If that copies the
/// source the head looks like the base, so this is only for a guard that the base is known to fail.
pub async fn compare_fix(lab: &Lab, guard: &Guard, base: &Side, head: &Side, seed: Seed) -> Result<GuardResult> {
    Survey { lab, guard, base, seed, may_lend_setup: true }.conclude(Some(head)).await
}

/// How `base` stands by itself, as if a change had left it as it is.
pub async fn examine(lab: &Lab, guard: &Guard, base: &Side, seed: Seed) -> Result<GuardResult> {
    Survey { lab, guard, base, seed, may_lend_setup: false }.conclude(None).await
}

struct Survey<'a> {
    lab: &'a Lab,
    guard: &'a Guard,
    base: &'a Side,
    seed: Seed,
    may_lend_setup: bool,
}

/// The expectations of each oracle, and warnings about the oracles.
type Answers = (Vec<Vec<Option<Json>>>, Vec<Finding>);

impl Survey<'_> {
    async fn conclude(&self, head: Option<&Side>) -> Result<GuardResult> {
        let _activity = (self.lab.activity)(format!("guard {}", self.guard.name));
        let mut result = GuardResult {
            guard: self.guard.name.clone(),
            base: self.base.name.clone(),
            head: head.unwrap_or(self.base).name.clone(),
            seed: self.seed.0,
            ..GuardResult::default()
        };
        match self.judge(head, &mut result).await {
            Ok(()) => findings::conclude(self.guard, &mut result),
            Err(Stop::Guard(problem)) => result.problems.push(problem),
            Err(Stop::Head(problem)) => (result.problems, result.head_is_broken) = (vec![problem], true),
            Err(Stop::Machine(error)) => return Err(error),
        }
        Ok(result)
    }

    async fn judge(&self, head: Option<&Side>, result: &mut GuardResult) -> Result<(), Stop> {
        let generated = OnceCell::new();
        let on_base = async {
            let stage = Stage::new(self.lab, self.base).await??;
            let (announce, announced) = tokio::sync::oneshot::channel();
            let observed = async {
                let Ok(inputs) = announced.await else { return Ok(Vec::new()) };
                self.observe_base(&stage, inputs).await
            };
            let asked = self.ask(&stage, |inputs| {
                let _once = generated.set(inputs);
                let inputs = generated.get().expect("it was just set");
                let _heard = announce.send(inputs);
                inputs
            });
            let (answers, replies) = tokio::join!(asked, observed);
            Ok::<_, Stop>((answers?, replies?, stage))
        };
        let head_stage = async { Some((head?, Stage::new(self.lab, head?).await)) };
        let (on_base, head_stage) = tokio::join!(on_base, head_stage);
        let ((answers, warnings), base, stage) = on_base?;
        let inputs = generated.get().expect("the oracles were asked about them");

        let on_head = async {
            let Some((side, own)) = head_stage else { return Ok(None) };
            let stage = match own? {
                Err(_) if self.may_lend_setup && stage.needs_trust().await? => stage.lent_to(side)?,
                own => own.map_err(Stop::Head)?,
            };
            let all: Vec<_> = inputs.list.iter().collect();
            let replies = self.observe(&stage, side, &all, &|place| base[place].value().is_some()).await?;
            Ok::<_, Stop>(Some((replies.map_err(Stop::Head)?, stage)))
        };
        let (base_again, on_head) = tokio::join!(self.observe_again(&stage, inputs, &base), on_head);
        let (base_again, on_head) = (base_again?, on_head?);

        let (head, head_stage) = on_head.as_ref().map_or((&base, &stage), |(replies, stage)| (replies, stage));
        let evidence =
            Evidence { guard: self.guard, inputs, answers: &answers, base: &base, base_again: &base_again, head };
        result.classes = evidence.classes(&|text| head_stage.redact(stage.redact(text)));
        (result.oracles, result.distinct, result.warnings) = (evidence.oracles(), evidence.distinct(), warnings);
        if let Some(crash) = head.iter().find_map(Reply::crash).filter(|_| result.total(super::Standing::Skipped) > 0) {
            let what = "crashed on so many inputs that the rest were skipped";
            result.problems.push(self.observer(&result.head).error(what, "Mend what its output shows.", &crash.log));
            result.head_is_broken = true;
        }
        Ok(())
    }

    /// Runs the guard's setup, generator and oracles in one workspace on the base, which no observer ever enters.
    async fn ask<'i>(&self, stage: &Stage<'_>, share: impl FnOnce(Inputs) -> &'i Inputs) -> Result<Answers, Stop> {
        let work = async |station: Station<'_>| {
            let inputs: Vec<_> = share(self.generate(&station).await?).list.iter().collect();
            let (mut answers, mut warnings) = (Vec::new(), Vec::new());
            for oracle in &self.guard.oracles {
                let command = Command { title: format!("The oracle `{}`", oracle.name), script: &oracle.run };
                let replies = replies(&station, &command, &inputs, &|_| false).await??;
                answers.push(expectations(&command, &replies, stage)?);
                warnings.extend(crashes(&command, &replies)?);
            }
            Ok((answers, warnings))
        };
        let guard = self.guard;
        stage.enter(all_files(guard), async |workspace| Ok(work(Station { stage, workspace, guard }).await)).await?
    }

    async fn generate(&self, station: &Station<'_>) -> Result<Inputs, Stop> {
        let guard = self.guard;
        if let Some(script) = &guard.setup {
            let to_log = format!("exec >&2; {}", script.value);
            let printed = station.call(Call { network: true, ..Call::new(&to_log, guard.timeout) }).await?;
            if !printed.exit.success() {
                return Err(Command { title: "The guard's `setup`".into(), script }.failed(&printed).into());
            }
        }
        let command = Command { title: "`generate`".into(), script: &guard.generate };
        let env = [("ORBI_SEED".to_owned(), self.seed.0.to_string())].into();
        let mut printed = station.call(Call { env, ..Call::new(&guard.generate.value, guard.timeout) }).await?;
        if !printed.exit.success() {
            return Err(command.failed(&printed).into());
        }
        for added in guard.files.iter().filter(|file| file.path == ADDED_INPUTS) {
            printed.stdout.extend(b"\n".iter().chain(&added.content[..]));
        }
        let form = r#"`{"class": NAME, "input": VALUE}`"#;
        let inputs =
            Inputs::parse(&printed.stdout).map_err(|line| command.bad_line(&line.redacted(station.stage), form))?;
        if inputs.list.is_empty() {
            return Err(command.error("printed no inputs", &format!("Print {form} for each."), &printed.log).into());
        }
        Ok(inputs)
    }

    async fn observe_base(&self, stage: &Stage<'_>, inputs: &Inputs) -> Result<Vec<Reply>, Stop> {
        let replies = self.observe(stage, self.base, &inputs.list.iter().collect::<Vec<_>>(), &|_| false).await??;
        crashes(&self.observer(&self.base.name), &replies)?;
        Ok(replies)
    }

    /// Leaves out what crashed the first time, which is slow to show and can no longer regress.
    async fn observe_again(&self, stage: &Stage<'_>, inputs: &Inputs, first: &[Reply]) -> Result<Vec<Reply>, Stop> {
        let answered = inputs.list.iter().zip(first).filter_map(|(input, reply)| reply.value().map(|_| input));
        let mut again = self.observe(stage, self.base, &answered.collect::<Vec<_>>(), &|_| false).await??.into_iter();
        Ok(first.iter().map(|reply| reply.value().and_then(|_| again.next()).unwrap_or(Reply::Skipped)).collect())
    }

    async fn observe(
        &self,
        stage: &Stage<'_>,
        side: &Side,
        inputs: &[&Input],
        blocks: &dyn Fn(usize) -> bool,
    ) -> Result<Result<Vec<Reply>, Finding>> {
        let (guard, command) = (self.guard, self.observer(&side.name));
        let work = async |workspace: &_| replies(&Station { stage, workspace, guard }, &command, inputs, blocks).await;
        stage.enter(observer_files(guard), work).await
    }

    fn observer(&self, side: &str) -> Command<'_> {
        Command { title: format!("On `{side}`, `observe`"), script: &self.guard.observe }
    }
}

async fn replies(
    station: &Station<'_>,
    command: &Command<'_>,
    inputs: &[&Input],
    blocks: &dyn Fn(usize) -> bool,
) -> Result<Result<Vec<Reply>, Finding>> {
    let replies = Search { station, script: &command.script.value, inputs, blocks }.run().await?;
    Ok(replies.map_err(|fault| command.fault(&fault)))
}

/// An oracle that crashes on an input cannot say.
fn expectations(command: &Command, replies: &[Reply], stage: &Stage<'_>) -> Result<Vec<Option<Json>>, Finding> {
    let read = |(index, reply): (usize, &Reply)| {
        let Some(line) = reply.value() else { return Ok(None) };
        let bad = || BadLine::new(index, line.text().as_bytes()).redacted(stage);
        expectation(line).ok_or_else(|| command.bad_line(&bad(), r#"`{"expect": VALUE}` or `{}`"#))
    };
    replies.iter().enumerate().map(read).collect()
}

/// A warning if the command crashed on some inputs, and a problem if it answered none.
fn crashes(command: &Command, replies: &[Reply]) -> Result<Option<Finding>, Finding> {
    let Some(first) = replies.iter().find_map(Reply::crash) else { return Ok(None) };
    if replies.iter().all(|reply| reply.value().is_none()) {
        return Err(command.answers_nothing(first));
    }
    let what = format!("crashed on {} of {} inputs", replies.iter().filter_map(Reply::crash).count(), replies.len());
    let warning = command.error(what, "Have it print `{}` where it cannot say.", &first.log);
    Ok(Some(Finding { code: Code::Uncovered, ..warning }))
}

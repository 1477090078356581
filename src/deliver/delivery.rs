//! One job's turn at one issue: the claim, the steps, and what the issue shows of them.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use anyhow::Result;
use tokio::sync::Mutex;

use super::facts::Facts;
use super::gate::Hold;
use super::ledger::{Ledger, Lost, RENEWAL};
use super::next::{Labelling, Rest, Step, next};
use super::notice::Notice;
use super::observe::Seen;
use super::progress::Progress;
use super::stage::Stage;
use super::{Delivered, Site, description};
use crate::github::{Labels, MarkedComment};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub struct Delivery<'a> {
    pub site: &'a Site,
    pub number: u64,
    pub progress: RefCell<Progress>,
    /// The issue's, as last seen.
    pub labels: RefCell<Labels>,
    pub pull: Cell<Option<u64>>,
    /// How often this job has asked for the merge in vain.
    pub refusals: Cell<u32>,
    ledger: Ledger,
    comment: Mutex<MarkedComment<'a>>,
}

impl<'a> Delivery<'a> {
    pub async fn run(site: &'a Site, number: u64) -> Delivered {
        let (ledger, mut progress) = match Ledger::claim(&site.store, number).await {
            Ok(Some(claimed)) => claimed,
            Ok(None) => return Delivered::claimed(number),
            Err(error) => return Delivered::failed(number, None, &error),
        };
        // Its cause may have been an outage, or have been mended elsewhere.
        progress.passed.iter_mut().for_each(|passed| drop(passed.check.take_if(|check| !check.holds)));
        let (comment, progress) = (Mutex::new(site.client.marked_comment(number, "deliver")), RefCell::new(progress));
        let (labels, pull, refusals) = Default::default();
        let delivery = Self { site, number, progress, labels, pull, refusals, ledger, comment };

        let ending = tokio::select! {
            ending = delivery.advance() => ending,
            lost = delivery.ledger.keep(RENEWAL) => Err(lost),
        };
        match ending {
            Err(error) if error.is::<Lost>() => Delivered::claimed(number),
            ending => delivery.close(ending).await,
        }
    }

    /// Takes steps until there is nothing to do but wait, and that has gone on for long enough.
    async fn advance(&self) -> Result<Rest> {
        let (mut waited, mut has_acted) = (Duration::ZERO, false);
        loop {
            let seen = self.observe().await?;
            let step = next(&seen.facts, &self.progress.borrow());
            tracing::debug!("issue {}: {step:?}", self.number);
            let Some(rest) = self.take(step, &seen).await? else {
                has_acted = true;
                continue;
            };
            self.show(&rest).await?;
            // CI that was waited for by an earlier job has had its time.
            let may_end_soon = match &rest {
                Rest::Waiting(Hold::HeadMoving | Hold::MergeabilityUnknown) => true,
                Rest::Waiting(Hold::CiRunning(_) | Hold::NoChecks) | Rest::Queued => has_acted,
                _ => false,
            };
            if !may_end_soon || waited >= self.site.patience {
                return Ok(rest);
            }
            loop {
                let pause = waited.clamp(FIRST_PAUSE, LONGEST_PAUSE).min(self.site.patience - waited);
                tokio::time::sleep(pause).await;
                waited += pause;
                if waited >= self.site.patience || self.may_have_ended(&rest, &seen.facts).await? {
                    break;
                }
            }
        }
    }

    /// Reading CI alone takes a quarter of the requests that all facts do.
    async fn may_have_ended(&self, rest: &Rest, facts: &Facts) -> Result<bool> {
        Ok(match (rest, &facts.pull, &facts.head) {
            (Rest::Waiting(Hold::CiRunning(_) | Hold::NoChecks), Some(pull), Some(head)) => {
                self.site.client.checks(head, self.site.own_workflow.as_deref()).await? != pull.checks
            }
            _ => true,
        })
    }

    /// `None` when the facts have to be read again.
    async fn take(&self, step: Step, seen: &Seen) -> Result<Option<Rest>> {
        match step {
            Step::Work => self.work(seen).await?,
            Step::KeepReview(base) => {
                if let Some(passed) = &mut self.progress.borrow_mut().passed {
                    (passed.head, passed.base) = (seen.facts.head.clone().unwrap_or_default(), base);
                    passed.check = None;
                }
                self.check().await?;
            }
            Step::Check => self.check().await?,
            Step::OpenPull => self.open_pull(seen).await?,
            Step::CatchUp => self.catch_up(seen).await?,
            Step::Merge => return self.merge(seen).await,
            Step::Enqueue => return self.enqueue(seen).await,
            Step::Dequeue => self.dequeue(seen).await?,
            Step::Rest(rest) => return Ok(Some(rest)),
        }
        Ok(None)
    }

    pub async fn save(&self) -> Result<()> {
        let progress = self.progress.borrow().clone();
        self.ledger.save(progress).await
    }

    /// Labels come last: while the issue has one of those that are under way, a later job does all of this again.
    async fn show(&self, rest: &Rest) -> Result<()> {
        self.say(&rest.notice()).await?;
        match rest.labelling() {
            Labelling::Show(stage) => self.label(Some(stage)).await,
            Labelling::Clear => self.label(None).await,
            Labelling::Keep => Ok(()),
        }
    }

    pub async fn say(&self, notice: &Notice) -> Result<()> {
        let text = description::comment(notice, self.number, self.pull.get(), &self.progress.borrow());
        self.comment.lock().await.set(&text).await
    }

    /// Adds before it removes, so that a crash between the two leaves the issue under way.
    pub async fn label(&self, shown: Option<Stage>) -> Result<()> {
        let (client, known) = (&self.site.client, self.labels.borrow().clone());
        if let Some(stage) = shown.filter(|stage| !known.has(stage.label())) {
            self.labels.replace(client.add_label(self.number, stage.label()).await?);
        }
        for stage in Stage::outdated(&known, shown) {
            self.labels.replace(client.remove_label(self.number, stage.label()).await?);
        }
        Ok(())
    }

    async fn close(self, ending: Result<Rest>) -> Delivered {
        self.publish().await;
        let delivered = match ending {
            Ok(rest) => Delivered::at(self.number, self.pull.get(), &rest),
            Err(error) => {
                if let Err(unsaid) = self.say(&Notice::failed(&error)).await {
                    tracing::warn!("the issue's comment does not show the error: {unsaid:#}");
                }
                Delivered::failed(self.number, self.pull.get(), &error)
            }
        };
        if let Err(error) = self.ledger.release(self.progress.take()).await {
            tracing::warn!("the claim stays until it expires: {error:#}");
        }
        delivered
    }
}

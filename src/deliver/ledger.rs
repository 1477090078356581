//! The ref that holds an issue's claim and its progress. Each write is a compare-and-swap, so a job that has lost its
//! claim can store nothing.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::kept_guard;
use super::progress::Progress;
use crate::git::{Commit, Kind, Store};
use crate::process::blocking;

const FILE: &str = "state.json";
const LEASE: Duration = Duration::from_mins(15);
pub const RENEWAL: Duration = Duration::from_mins(4);

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    claim: Option<Claim>,
    progress: Progress,
}

#[derive(Serialize, Deserialize)]
struct Claim {
    holder: Holder,
    until: Timestamp,
}

#[derive(Clone, Serialize, Deserialize)]
struct Holder {
    /// Keeps two jobs from making the same commit.
    id: String,
    /// The workflow run, and which attempt of it.
    run: Option<(u64, u32)>,
}

impl Holder {
    fn this_job() -> Self {
        let variable = |name| std::env::var(name).unwrap_or_default();
        let run = variable("GITHUB_RUN_ID").parse().ok().zip(variable("GITHUB_RUN_ATTEMPT").parse().ok());
        Self { id: uuid::Uuid::new_v4().to_string(), run }
    }

    /// GitHub starts a new attempt of a run only when the last one is over.
    fn succeeds(&self, other: &Self) -> bool {
        self.run.zip(other.run).is_some_and(|(own, other)| own.0 == other.0 && own.1 > other.1)
    }
}

/// Another job has the issue now.
#[derive(Debug)]
pub struct Lost;

impl std::fmt::Display for Lost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the claim on the issue expired, and another job took it")
    }
}

/// A claim, which ends when this is dropped.
pub struct Ledger(Arc<Mutex<Held>>);

struct Held {
    store: Store,
    name: String,
    holder: Holder,
    tip: Option<Commit>,
    progress: Progress,
    is_claimed: bool,
}

impl Ledger {
    /// `None`, with nothing written, when another job has the issue.
    pub async fn claim(store: &Store, issue: u64) -> Result<Option<(Self, Progress)>> {
        let (store, name, holder) = (store.clone(), format!("refs/orbi/issues/{issue}"), Holder::this_job());
        blocking(move || {
            let tip = store.branch_tip(&name)?;
            let read =
                |(_, tree)| anyhow::Ok(serde_json::from_slice(&store.read_file(tree, FILE)?.unwrap_or_default())?);
            let damaged = || format!("cannot read {name}; `git push origin :{name}` removes it, and keeps the work");
            let Stored { claim, progress } = tip.map(read).transpose().with_context(damaged)?.unwrap_or_default();
            if claim.is_some_and(|claim| claim.until > Timestamp::now() && !holder.succeeds(&claim.holder)) {
                return Ok(None);
            }
            let tip = tip.map(|(commit, _)| commit);
            let mut held = Held { store, name, holder, tip, progress: progress.clone(), is_claimed: true };
            match held.write(true) {
                Err(error) if error.is::<Lost>() => Ok(None),
                written => written.map(|()| Some((Self(Arc::new(Mutex::new(held))), progress))),
            }
        })
        .await
    }

    pub async fn save(&self, progress: Progress) -> Result<()> {
        self.write(Some(progress), true).await
    }

    pub async fn release(&self, progress: Progress) -> Result<()> {
        self.write(Some(progress), false).await
    }

    /// Renews the claim for as long as it is polled. Ends only with [`Lost`].
    pub async fn keep(&self, interval: Duration) -> anyhow::Error {
        loop {
            tokio::time::sleep(interval).await;
            match self.write(None, true).await {
                Err(error) if error.is::<Lost>() => return error,
                Err(error) => tracing::warn!("the claim was not renewed: {error:#}"),
                Ok(()) => {}
            }
        }
    }

    async fn write(&self, progress: Option<Progress>, claimed: bool) -> Result<()> {
        let held = self.0.clone();
        blocking(move || {
            let mut held = lock(&held);
            if let Some(progress) = progress {
                held.progress = progress;
            }
            held.write(claimed)
        })
        .await
    }
}

impl Drop for Ledger {
    /// A cancelled job does not keep the next one waiting for the expiry.
    fn drop(&mut self) {
        let mut held = lock(&self.0);
        if held.is_claimed
            && let Err(error) = held.write(false)
        {
            tracing::debug!("{error:#}");
        }
    }
}

fn lock(held: &Mutex<Held>) -> MutexGuard<'_, Held> {
    held.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Held {
    fn write(&mut self, claimed: bool) -> Result<()> {
        ensure!(self.is_claimed, Lost);
        let claim = claimed.then(|| Claim { holder: self.holder.clone(), until: Timestamp::now() + LEASE });
        let json = serde_json::to_vec_pretty(&Stored { claim, progress: self.progress.clone() })?;
        let file = self.store.write(Kind::Blob, &json)?;
        let guard = (kept_guard::FOLDER.into(), self.progress.guard.map(Into::into));
        let tree = self.store.edit(self.store.empty_tree(), &[(FILE.into(), Some(file)), guard])?;
        let commit = self.store.commit(tree, &[], "Keep the state of a delivery\n")?;
        let is_written = self.store.swap(commit, &self.name, self.tip)?;
        (self.tip, self.is_claimed) = (Some(commit), claimed && is_written);
        ensure!(is_written, Lost);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::{Origin, create_repository};

    const NAME: &str = "refs/orbi/issues/1";

    fn stored(store: &Store) -> (Commit, Stored) {
        let (commit, tree) = store.branch_tip(NAME).unwrap().unwrap();
        (commit, serde_json::from_slice(&store.read_file(tree, FILE).unwrap().unwrap()).unwrap())
    }

    #[tokio::test]
    async fn a_claim_is_renewed_with_its_progress_until_another_job_has_it() {
        let [remote, cache] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        create_repository(remote.path(), &[("v1", &[])]).unwrap();
        let origin = Origin::Url { url: format!("file://{}", remote.path().display()), logins: None };
        let store = Store::open(cache.path(), origin).unwrap();
        let (ledger, _) = Ledger::claim(&store, 1).await.unwrap().unwrap();
        ledger.save(Progress { loops: 3, ..Progress::default() }).await.unwrap();
        let first = stored(&store).1.claim.unwrap().until;

        let rival = blocking(move || {
            // Only a broken renewal takes this many looks.
            let is_later = |(_, state): &(_, Stored)| state.claim.as_ref().unwrap().until > first;
            let renewed = std::iter::repeat_with(|| stored(&store)).take(2000).find(is_later);
            assert_eq!(renewed.expect("the claim is renewed").1.progress.loops, 3);
            let theirs = store.commit(store.tree_of(stored(&store).0)?, &[], "Take the claim\n")?;
            while !store.swap(theirs, NAME, Some(stored(&store).0))? {}
            Ok((store, theirs))
        });
        let lost = async { Ok(ledger.keep(Duration::from_millis(200)).await) };
        let ((store, theirs), lost) = tokio::try_join!(rival, lost).unwrap();
        assert!(lost.is::<Lost>());
        drop(ledger);
        assert_eq!(stored(&store).0, theirs);
    }
}

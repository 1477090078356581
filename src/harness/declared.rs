//! What `.orbi/` says today about runs that are stored: their sets, parents and prices, and which versions it names.

use std::collections::{BTreeMap, BTreeSet};

use super::record::{Record, RoleUsage, Written};
use crate::config::{Harness, Price, Project, Providers};
use crate::grade::{Key, some_of};

#[derive(Clone, Debug, Default)]
pub struct Declared {
    tasks: BTreeMap<String, DeclaredTask>,
    harnesses: BTreeMap<String, DeclaredHarness>,
    providers: Providers,
}

#[derive(Clone, Debug)]
struct DeclaredTask {
    issue: String,
    set: String,
}

#[derive(Clone, Debug)]
struct DeclaredHarness {
    digest: String,
    parent: Option<String>,
}

impl Written {
    pub(super) fn of(issue: &str, harness: &Harness) -> Self {
        Self { issue: Key::of(issue).to_string(), harness: Key::of(harness).to_string() }
    }
}

impl Declared {
    /// With every task, and those of `harnesses` that the project has.
    pub fn of<'a>(project: &Project, harnesses: impl IntoIterator<Item = &'a String>) -> Self {
        let tasks = project.tasks.iter().map(|task| {
            (task.name.clone(), DeclaredTask { issue: Key::of(&task.issue).to_string(), set: task.set.clone() })
        });
        let harnesses = BTreeSet::from_iter(harnesses).into_iter().filter_map(|name| project.harness(name).ok());
        let harnesses = harnesses.map(|harness| {
            let digest = Key::of(&harness).to_string();
            (harness.name, DeclaredHarness { digest, parent: harness.parent })
        });
        Self { tasks: tasks.collect(), harnesses: harnesses.collect(), providers: project.providers.clone() }
    }

    /// Whether the run had the issue that its task has today. `None` if that cannot be told.
    pub fn has_issue_of(&self, record: &Record) -> Option<bool> {
        Some(self.tasks.get(&record.task)?.issue == record.written.as_ref()?.issue)
    }

    pub fn has_harness_of(&self, record: &Record) -> Option<bool> {
        Some(self.harnesses.get(&record.harness)?.digest == record.written.as_ref()?.harness)
    }

    /// Brings up to date what changes no run, and so makes no new one.
    pub fn apply_to(&self, record: &mut Record) {
        if let Some(task) = self.tasks.get(&record.task) {
            record.set.clone_from(&task.set);
        }
        if self.has_harness_of(record) == Some(true) {
            record.parent.clone_from(&self.harnesses[&record.harness].parent);
        }
        let earlier = record.voided.iter_mut().map(|it| (&mut it.roles, &mut it.cost, it.partly_counted));
        for (roles, cost, partly_counted) in
            earlier.chain([(&mut record.roles, &mut record.cost, record.partly_counted)])
        {
            for usage in roles.values_mut() {
                if let Some(today) = usage.price(&self.providers).and_then(|price| usage.tokens.cost(price)) {
                    usage.cost = Some(today);
                    *cost = None;
                }
            }
            if cost.is_none() && !partly_counted && !roles.is_empty() {
                *cost = roles.values().map(|usage| usage.cost).sum();
            }
        }
    }

    /// A sentence on the prices for want of which some of `records` have no cost.
    pub fn missing_prices<'a>(&self, records: impl IntoIterator<Item = &'a Record>) -> Option<String> {
        let mut missing = BTreeMap::<_, BTreeSet<_>>::new();
        let usages = records.into_iter().flat_map(|record| record.roles.values()).filter(|usage| usage.cost.is_none());
        for (model, usage) in usages.filter_map(|usage| Some((usage.model.as_ref()?, usage))) {
            for kind in usage.tokens.unpriced(usage.price(&self.providers).unwrap_or_default()) {
                missing.entry(model).or_default().insert(kind);
            }
        }
        let named = missing.into_iter().map(|(model, kinds)| format!("{} of `{model}`", some_of(kinds)));
        let named = named.reduce(|all, next| format!("{all}; {next}"))?;
        Some(format!("Costs are unknown without a price for {named}. Add it to the provider's `prices` in config.yml."))
    }
}

impl RoleUsage {
    pub(super) fn price(&self, providers: &Providers) -> Option<Price> {
        let (provider, model) = self.model.as_ref()?.split_once('/')?;
        providers.get(provider)?.prices.get(model).copied()
    }
}

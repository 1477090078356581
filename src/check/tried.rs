//! Calibrating the tasks of one side, and keeping what a comparison with the other side needs.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::config::CalibrationSettings;
use crate::git::Tree;
use crate::grade::{Lab, Planned, TaskResult};

pub(super) struct Tried {
    pub result: TaskResult,
    /// The files of each of the task's revisions. Empty when they could not be had.
    pub trees: Vec<Tree>,
    /// How many tests of each id a candidate has to pass.
    pub required: BTreeMap<String, usize>,
}

pub(super) async fn try_all(lab: &Rc<Lab>, planned: Vec<Planned>, settings: CalibrationSettings) -> Vec<Tried> {
    lab.calibrate_each(planned, settings, async |attempted| match attempted {
        Ok(calibration) => Tried {
            trees: calibration.rig().plan.subjects.iter().map(|subject| subject.own).collect(),
            required: calibration.required_counts().clone(),
            result: calibration.result,
        },
        Err(untried) => Tried { result: *untried, trees: Vec::new(), required: BTreeMap::new() },
    })
    .await
}

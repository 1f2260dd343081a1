//! Fires once for each threshold that a key's count reaches.

use sealpost_model::Tally;

use crate::definition::{required, within};
use crate::{Definition, Fault, Figures, Result};

const LISTED_THRESHOLDS: usize = 100;
/// The largest integer that every JSON reader holds exactly.
pub(crate) const MOST_COUNTED: u64 = (1 << 53) - 1;

pub(crate) struct Milestone {
    thresholds: Vec<u64>,
}

impl Milestone {
    pub fn new(definition: &Definition) -> Result<Self> {
        let mut thresholds = required("thresholds", &definition.thresholds)?.clone();
        let ascend =
            thresholds.is_sorted_by(|a, b| a < b) && thresholds.iter().all(|it| (1..=MOST_COUNTED).contains(it));
        if !ascend || !(1..=LISTED_THRESHOLDS).contains(&thresholds.len()) {
            let complaint = format!("give 1 to {LISTED_THRESHOLDS} counts above zero, in ascending order.");
            return Err(Fault::new("thresholds", complaint));
        }
        if definition.then_times != Some(0) {
            let factor = u64::from(within("then_times", definition.then_times, (2, 1_000))?);
            while let Some(next) = thresholds.last().map(|last| last * factor).filter(|next| *next <= MOST_COUNTED) {
                thresholds.push(next);
            }
        }
        Ok(Self { thresholds })
    }

    pub fn count(&self, tally: &mut Tally) -> Option<Figures> {
        tally.count += 1;
        let count = tally.count.unsigned_abs();
        // The count may have been set back.
        (tally.count > tally.mark && self.thresholds.binary_search(&count).is_ok()).then(|| {
            tally.mark = tally.count;
            Figures { count, ..Figures::default() }
        })
    }

    pub fn first_figures(&self) -> Figures {
        Figures { count: self.thresholds[0], ..Figures::default() }
    }
}

//! The limits within which a fit has converged.

use crate::cdm::convergence::Summary;

/// A fit has converged when every continuous parameter's R-hat is below this.
pub const RHAT_LIMIT: f64 = 1.01;
/// Its bulk and tail effective sample sizes must also be above this.
pub const ESS_LIMIT: f64 = 400.0;

/// The worst diagnostics among the continuous parameters, each with the parameter's name.
#[derive(Debug, Clone, PartialEq)]
pub struct Convergence {
    /// The largest R-hat. It is infinite if a parameter never moved.
    pub worst_rhat: (f64, String),
    /// The smallest bulk effective sample size.
    pub least_ess: (f64, String),
    /// The smallest tail effective sample size.
    pub least_tail_ess: (f64, String),
    /// The items on which chains have settled in separate modes. A longer run would not help.
    pub separate_modes: Vec<String>,
}

impl Convergence {
    pub(super) fn of(summaries: &[(String, Summary)], separate_modes: Vec<String>) -> Self {
        let least = |figure: &dyn Fn(&Summary) -> f64| {
            let figures = summaries.iter().map(|(name, summary)| (figure(summary), name));
            let (figure, name) =
                figures.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is always a deviance");
            (figure, name.clone())
        };
        let (rhat, name) = least(&|summary| -summary.rhat.unwrap_or(f64::INFINITY));
        Self {
            worst_rhat: (-rhat, name),
            least_ess: least(&|summary| summary.ess.unwrap_or(0.0)),
            least_tail_ess: least(&|summary| summary.ess_tail.unwrap_or(0.0)),
            separate_modes,
        }
    }

    /// Whether they meet [`RHAT_LIMIT`] and [`ESS_LIMIT`].
    pub fn is_reached(&self) -> bool {
        meet_limits(self.worst_rhat.0, self.least_ess.0.min(self.least_tail_ess.0))
    }
}

fn meet_limits(rhat: f64, ess: f64) -> bool {
    rhat < RHAT_LIMIT && ess > ESS_LIMIT
}

pub(super) fn has_converged(summary: &Summary) -> bool {
    let ess = summary.ess.unwrap_or(0.0).min(summary.ess_tail.unwrap_or(0.0));
    meet_limits(summary.rhat.unwrap_or(f64::INFINITY), ess)
}

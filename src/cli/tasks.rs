//! Shows the coder's long jobs, one bar at a time.

use std::io::IsTerminal;
use std::sync::Mutex;

use collabscope::coder::Progress;
use indicatif::ProgressBar;

use super::context::{bar, note};

#[derive(Default)]
pub struct Tasks(Mutex<Option<(String, ProgressBar)>>);

impl Progress for Tasks {
    fn report(&self, task: &str, done: u64, total: Option<u64>) {
        let Ok(mut current) = self.0.lock() else { return };
        if current.as_ref().is_none_or(|(name, _)| name != task) {
            *current = None;
            // In a job's log there is no bar, but a download should never pass unseen.
            if task.starts_with("Downloading") && !std::io::stderr().is_terminal() {
                note(&format!(
                    "{task}{}",
                    total.map_or_else(String::new, |bytes| format!(" ({:.1} MB)", bytes as f64 / 1e6))
                ));
            }
        }
        current.get_or_insert_with(|| (task.to_owned(), bar(total, task))).1.set_position(done);
    }
}

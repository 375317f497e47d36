//! Leaves out the actions that a codebook has no rule for.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::event::{Event, Symbol};
use super::study::Log;
use crate::codebook::Codebook;
use crate::error::{Result, counted, listed};
use crate::warning::WarningKind;

impl Log {
    /// Leaves out the actions for which `codebook` has no rule, and any level that had nothing
    /// else. A player who had nothing else stays in the team, with a warning.
    pub fn keep_codable(&mut self, codebook: &Codebook) -> Result<()> {
        let mut unruled: FxHashMap<Symbol, usize> = FxHashMap::default();
        for action in self.events.iter().filter(|event| event.kind != Symbol::CHAT) {
            *unruled.entry(action.kind).or_default() += 1;
        }
        unruled.retain(|&kind, _| codebook.action(self.text(kind)).is_none());
        if unruled.is_empty() {
            return Ok(());
        }
        let active = |log: &Self| log.events.iter().map(|it| it.player).collect::<BTreeSet<_>>();
        let active_before = active(self);
        self.retain_events(|event| !unruled.contains_key(&event.kind));
        self.account_for(&unruled);
        let mut idle = &active_before - &active(self);
        idle.retain(|&player| !self.is_excluded(player as usize));
        if !idle.is_empty() {
            let ids: BTreeSet<&String> =
                idle.iter().map(|&player| &self.players[player as usize].id).collect();
            self.warnings.push(WarningKind::SuspectInput.warning(format!(
                "The players {} have only such rows, and count as silent members. Name any that \
                 is not a person with --exclude-player.",
                listed(ids)
            )));
        }
        self.check_not_empty()
    }

    fn retain_events(&mut self, is_kept: impl Fn(&Event) -> bool) {
        let mut start = 0;
        for team in &mut self.teams {
            let kept = self.events[team.events.clone()].iter().filter(|event| is_kept(event));
            let levels: FxHashSet<Symbol> = kept.clone().map(|event| event.level).collect();
            team.attempts.retain(|attempt| levels.contains(&attempt.level));
            team.events = start..start + kept.count();
            start = team.events.end;
        }
        self.events.retain(is_kept);
        self.rows.coded = start;
    }

    /// Counts the rows of each kind of action as left out, with a warning.
    fn account_for(&mut self, unruled: &FxHashMap<Symbol, usize>) {
        let mut names = BTreeSet::new();
        for (&kind, rows) in unruled {
            // An event's name is free text, and may have an id in it.
            let name = match self.pseudonyms {
                Some(_) => "(name withheld)",
                None => self.symbols.get(kind),
            };
            let why = format!("no rule in the codebook: {name}");
            *self.rows.left_out.entry(why).or_default() += rows;
            names.insert(name);
        }
        self.warnings.push(WarningKind::LeftOut.warning(format!(
            "The codebook has no rule for the events {}, which leaves out {}.",
            listed(names),
            counted(unruled.values().sum(), "row")
        )));
    }
}

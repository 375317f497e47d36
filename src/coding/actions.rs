//! The level-aware rules that code actions.
//!
//! The annotation paper gives the rule's inputs and not its formula. Ours: a team has a plan in a
//! level from its first calculation or planning chat there, by any member, and every level starts
//! without one.

use rustc_hash::FxHashMap;

use crate::codebook::{ActionRule, CodeSet, Codebook};
use crate::log::{Event, Log, Symbol};

const PLACES: usize = 128;

/// Each kind of action's rule, looked up once.
pub(crate) struct Rules<'a> {
    log: &'a Log,
    codebook: &'a Codebook,
    /// The kinds last met, each in the place that its number gives it. A scheme has few kinds of
    /// action, so they seldom displace each other.
    known: [(Symbol, Option<ActionRule>); PLACES],
}

impl<'a> Rules<'a> {
    pub fn new(log: &'a Log, codebook: &'a Codebook) -> Self {
        Self { log, codebook, known: [(Symbol::CHAT, None); _] }
    }

    /// `None` for a chat.
    #[inline]
    pub fn of(&mut self, event: &Event) -> Option<ActionRule> {
        let (kind, rule) = &mut self.known[event.kind.index() % PLACES];
        if *kind != event.kind {
            *kind = event.kind;
            let is_action = *kind != Symbol::CHAT;
            *rule = is_action.then(|| self.codebook.action(self.log.text(*kind))).flatten();
        }
        *rule
    }
}

/// Whether a chat with these codes shows that its team has a plan.
pub(super) fn shows_plan(codebook: &Codebook, codes: CodeSet) -> bool {
    codes.iter().any(|code| codebook.starts_plan(code))
}

/// Given the chance that each chat shows a plan, fills in for each action the chance that its team
/// has one by then.
pub(crate) fn spread_plans(log: &Log, codebook: &Codebook, chances: &mut [f32]) {
    let mut rules = Rules::new(log, codebook);
    // Teammates enter a level at different moments, so each level keeps a state of its own.
    let mut unplanned: FxHashMap<Symbol, f32> = FxHashMap::default();
    for team in &log.teams {
        unplanned.clear();
        let mut chances = chances[team.events.clone()].iter_mut();
        for in_level in log.events[team.events.clone()].chunk_by(|a, b| a.level == b.level) {
            let unplanned = unplanned.entry(in_level[0].level).or_insert(1.0);
            for (event, chance) in in_level.iter().zip(&mut chances) {
                match rules.of(event) {
                    None => *unplanned *= 1.0 - *chance,
                    Some(rule) => {
                        *unplanned *= f32::from(!rule.starts_plan);
                        *chance = 1.0 - *unplanned;
                    }
                }
            }
        }
    }
}

/// Given each chat's codes in `codes`, which has a place for every event, fills in the actions'.
pub(super) fn apply_rules(log: &Log, codebook: &Codebook, codes: &mut [CodeSet]) {
    if log.events.iter().all(|event| event.kind == Symbol::CHAT) {
        return;
    }
    let mut planned: Vec<f32> =
        codes.iter().map(|&codes| f32::from(shows_plan(codebook, codes))).collect();
    spread_plans(log, codebook, &mut planned);
    let mut rules = Rules::new(log, codebook);
    for ((event, codes), planned) in log.events.iter().zip(codes).zip(planned) {
        if let Some(rule) = rules.of(event) {
            let code = if planned == 0.0 { rule.before_plan } else { None };
            *codes = code.unwrap_or(rule.code).into();
        }
    }
}

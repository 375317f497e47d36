//! The findings that follow the coding of a log, and the columns that they compare.

use std::collections::{BTreeMap, BTreeSet};

use super::context::Context;
use super::options::options;
use crate::coding::Coding;
use crate::error::{Error, Result, listed, quoted};
use crate::findings::{Evidence, Findings, Grouping, Questions, TeamVariable};
use crate::log::Log;
use crate::output::{self, Part};
use crate::profile::{Factor, Measure, Outcomes};
use crate::stats::{mean, sample_sd};
use crate::table::{fold, is_missing};
use crate::warning::{Warning, WarningKind};

/// The most groups of one column. Every pair of them is compared.
const MOST_GROUPS: usize = 12;
/// The most levels of a control that is text.
const MOST_LEVELS: usize = 50;

options! {
    /// What to ask of the codes.
    pub struct FindingsOptions {
        /// Compare the groups in this column of the log or the outcomes [default: each text column
        /// of the outcomes with 2 to 6 values]
        by: Vec<String> => commas() shown_as("COLUMN"),
        /// Hold these columns of the log or the outcomes fixed in differences and slopes
        adjust_for: Vec<String> => commas() shown_as("COLUMN"),
    }
}

impl FindingsOptions {
    /// An error if the columns cannot be used, so that it comes before the coding.
    pub(super) fn check_for(&self, log: &Log, outcomes: &Outcomes) -> Result<()> {
        self.questions(&Columns { log, outcomes }).map(drop)
    }

    /// Adds the findings to `parts`, which begin with the coding.
    pub(super) fn add_to(
        &self,
        parts: &mut Vec<Part>,
        evidence: &Evidence,
        outcomes: &Outcomes,
        context: &Context,
    ) -> Result<()> {
        let log = &evidence.coding().log;
        let mut questions = self.questions(&Columns { log, outcomes })?;
        let mut warnings = missing_values(&questions, log);
        let is_idle = questions.groupings.is_empty() && questions.outcomes.is_empty();
        if is_idle && !self.adjust_for.is_empty() {
            warnings.push(WarningKind::UnusedOption.warning(
                "--adjust-for was not used: there are no groups or other outcomes to adjust.",
            ));
        }
        if context.is_anonymous() && !questions.groupings.is_empty() {
            // A group may be named after a teacher or a student.
            for grouping in &mut questions.groupings {
                grouping.groups =
                    (1..=grouping.groups.len()).map(|n| format!("group {n}")).collect();
            }
            warnings.push(WarningKind::Interpreted.warning(
                "Under --anonymise, groups are numbered in the alphabetical order of their names.",
            ));
        }
        add_findings(parts, evidence, &questions, context.seed).warn_of(warnings);
        Ok(())
    }

    fn questions(&self, columns: &Columns) -> Result<Questions> {
        let is_among = |names: &[String], name: &str| names.iter().any(|at| fold(at) == fold(name));
        if let Some(name) = self.by.iter().find(|name| is_among(&self.adjust_for, name)) {
            return Err(Error::Usage(format!("{} is in both --by and --adjust-for", quoted(name))));
        }
        let mut questions = Questions::default();
        for name in distinct(&self.by) {
            questions.groupings.push(columns.grouping(name)?);
        }
        if self.by.is_empty() {
            let defaults = (columns.outcomes.factors.iter())
                .filter(|factor| factor.is_grouping() && !is_among(&self.adjust_for, &factor.name))
                .map(|factor| columns.groups_of_factor(factor));
            questions.groupings.extend(defaults.filter(|grouping| grouping.groups.len() > 1));
        }
        for name in distinct(&self.adjust_for) {
            questions.controls.extend(columns.control(name)?);
        }
        let outcomes = (columns.outcomes.outcomes.iter())
            .filter(|measure| !is_among(&self.adjust_for, &measure.name))
            .filter(|measure| !is_among(&self.by, &measure.name))
            .map(|measure| columns.team_means(measure));
        questions.outcomes.extend(outcomes.filter(varies));
        Ok(questions)
    }
}

/// What a verb that asks no questions of the codes adds to the part `coding`.
pub(super) fn add_shares_and_feedback(parts: &mut Vec<Part>, coding: &Coding, context: &Context) {
    let (seed, is_anonymous) = (context.seed, context.is_anonymous());
    let ((), teams) = rayon::join(
        || _ = add_findings(parts, &Evidence::new(coding), &Questions::default(), seed),
        || output::teams::part(coding, is_anonymous),
    );
    parts.push(teams);
}

/// Gives the part `coding`, the first of `parts`, its corrected shares, and puts the findings next.
fn add_findings<'p>(
    parts: &'p mut Vec<Part>,
    evidence: &Evidence,
    questions: &Questions,
    seed: u64,
) -> &'p mut Part {
    let coding = evidence.coding();
    let findings = Findings::new(evidence, questions, seed);
    let mut estimates = vec![None; coding.codebook.codes().len()];
    for share in &findings.shares {
        let [lower, upper] = share.of_events.interval.ends();
        estimates[usize::from(share.code)] = Some([share.of_events.value, lower, upper]);
    }
    output::coding::add_estimates(&mut parts[0], coding, &estimates);
    parts.insert(1, output::findings::part(&findings, questions, &coding.codebook));
    &mut parts[1]
}

fn distinct(names: &[String]) -> impl Iterator<Item = &String> {
    let mut seen = BTreeSet::new();
    names.iter().filter(move |name| seen.insert(fold(name)))
}

fn varies(variable: &TeamVariable) -> bool {
    let values: Vec<f64> = variable.values.iter().flatten().copied().collect();
    sample_sd(&values).value().is_some_and(|sd| sd > 0.0)
}

/// Says how many events and teams the comparisons must do without.
fn missing_values(questions: &Questions, log: &Log) -> Vec<Warning> {
    let mut messages = Vec::new();
    for grouping in &questions.groupings {
        let events = log.events.iter().zip(&grouping.of_event);
        let ungrouped = events.filter(|(event, group)| group.is_none() && log.is_counted(event));
        if let count @ 1.. = ungrouped.count() {
            let name = quoted(&grouping.name);
            messages.push(format!("Events with no {name} are in none of its groups: {count}."));
        }
    }
    let lacks_control =
        |team: &usize| questions.controls.iter().any(|of| of.values[*team].is_none());
    if let count @ 1.. = (0..log.teams.len()).filter(lacks_control).count() {
        messages.push(format!(
            "Teams that lack a column of --adjust-for are in no difference or slope: {count}."
        ));
    }
    messages.into_iter().map(|message| WarningKind::LeftOut.warning(message)).collect()
}

/// The columns of a log and of its outcomes.
struct Columns<'a> {
    log: &'a Log,
    outcomes: &'a Outcomes,
}

impl Columns<'_> {
    /// The groups in the column of `--by`.
    fn grouping(&self, name: &str) -> Result<Grouping> {
        let grouping = self.groups_in(name, "--by")?;
        let (problem, remedy) = match grouping.groups.len() {
            2..=MOST_GROUPS => return Ok(grouping),
            0 | 1 => {
                ("has fewer than two values".to_owned(), "Name a column that tells groups apart.")
            }
            groups => (
                format!("has {groups} values, and up to {MOST_GROUPS} groups can be compared"),
                "Make fewer groups. For a slope on a number, put it in the --outcomes file.",
            ),
        };
        Err(Error::data(format!("the column {} of --by {problem}", quoted(name)), remedy))
    }

    /// A number as it is, and text as a 0/1 variable for each level but the first. Where teammates
    /// differ, a team has their mean.
    fn control(&self, name: &str) -> Result<Vec<TeamVariable>> {
        let measures = &self.outcomes.outcomes;
        if let Some(measure) = measures.iter().find(|measure| fold(&measure.name) == fold(name)) {
            return Ok(vec![self.team_means(measure)]);
        }
        if let Some(numbers) = self.log.carried_numbers(name)? {
            return Ok(vec![self.means_over_players(name, |event| numbers[event])]);
        }
        let levels = self.groups_in(name, "--adjust-for")?;
        if levels.groups.len() > MOST_LEVELS {
            let count = levels.groups.len();
            return Err(Error::data(
                format!("the column {} of --adjust-for is text with {count} values", quoted(name)),
                format!("Give numbers, or up to {MOST_LEVELS} levels."),
            ));
        }
        let indicator = |level: u32| {
            self.means_over_players(name, |event| Some((levels.of_event[event]? == level).into()))
        };
        Ok((1..levels.groups.len().max(2) as u32).map(indicator).collect())
    }

    fn groups_in(&self, name: &str, option: &str) -> Result<Grouping> {
        let factor = self.outcomes.factors.iter().find(|factor| fold(&factor.name) == fold(name));
        let of_outcomes = factor.map(|factor| self.groups_of_factor(factor));
        let of_log = self.cells_of_log(name).map(|cells| self.groups_of_cells(name, cells));
        match (of_log, of_outcomes) {
            (Some(of_log), Some(of_outcomes)) if of_log.of_event != of_outcomes.of_event => {
                Err(Error::data(
                    format!("the log and the outcomes differ in the column {}", quoted(name)),
                    format!("Rename one of the two, so that {option} names the other."),
                ))
            }
            (_, Some(grouping)) | (Some(grouping), None) => Ok(grouping),
            (None, None) => Err(self.unknown(name, option)),
        }
    }

    fn unknown(&self, name: &str, option: &str) -> Error {
        let of_outcomes = self.outcomes.factors.iter().map(|factor| &factor.name);
        let known: Vec<&String> = self.log.carried_columns().iter().chain(of_outcomes).collect();
        let choices = match known[..] {
            [] => "Add it to the log, or to a file of teams given with --outcomes.".to_owned(),
            _ => format!("Correct the name in {option}. There are {}.", listed(known)),
        };
        Error::data(format!("the log and the outcomes have no column {}", quoted(name)), choices)
    }

    /// Each event's cell. A value that is typed once for a team or a player holds for all their
    /// events.
    fn cells_of_log(&self, name: &str) -> Option<Vec<&str>> {
        let log = self.log;
        let levels = || log.events.iter().map(|event| log.text(event.level)).collect();
        let mut cells =
            log.carried_column(name).or_else(|| (fold(name) == "level").then(levels))?;
        for team in &log.teams {
            fill_blanks(&mut cells, &team.events.clone().collect::<Vec<_>>());
        }
        let mut by_player = vec![Vec::new(); log.players.len()];
        (0..cells.len()).for_each(|at| by_player[log.events[at].player as usize].push(at));
        by_player.iter().for_each(|events| fill_blanks(&mut cells, events));
        Some(cells)
    }

    fn groups_of_factor(&self, factor: &Factor) -> Grouping {
        let value = |player| factor.values.get(player).map_or("", String::as_str);
        let by_player: Vec<&str> = self.log.players.iter().map(value).collect();
        let cells = self.log.events.iter().map(|event| by_player[event.player as usize]);
        self.groups_of_cells(&factor.name, cells.collect())
    }

    /// Groups in alphabetical order. Of spellings that differ in letter case, the first is kept.
    fn groups_of_cells(&self, name: &str, cells: Vec<&str>) -> Grouping {
        let counted = || {
            cells.iter().zip(&self.log.events).map(|(cell, event)| {
                (self.log.is_counted(event) && !is_missing(cell)).then(|| cell.trim())
            })
        };
        let spellings: BTreeSet<&str> = counted().flatten().collect();
        let mut groups: Vec<&str> = spellings.iter().copied().collect();
        groups.sort_by_cached_key(|group| group.to_lowercase());
        groups.dedup_by_key(|group| group.to_lowercase());
        let position = |spelling: &str| {
            groups.partition_point(|group| group.to_lowercase() < spelling.to_lowercase()) as u32
        };
        let positions: BTreeMap<&str, u32> =
            spellings.into_iter().map(|spelling| (spelling, position(spelling))).collect();
        Grouping {
            name: name.to_owned(),
            of_event: counted().map(|cell| Some(positions[cell?])).collect(),
            groups: groups.into_iter().map(str::to_owned).collect(),
        }
    }

    fn team_means(&self, measure: &Measure) -> TeamVariable {
        let by_team = measure.by_team();
        let values = self.log.teams.iter().map(|team| by_team.get(team.id.as_str()).copied());
        TeamVariable { name: measure.name.clone(), values: values.collect() }
    }

    /// Each team's mean over its members of their own mean `value`, which is given by event.
    fn means_over_players(&self, name: &str, value: impl Fn(usize) -> Option<f64>) -> TeamVariable {
        let mut by_player = vec![Vec::new(); self.log.players.len()];
        for (at, event) in self.log.events.iter().enumerate() {
            by_player[event.player as usize].extend(value(at));
        }
        let values = self.log.teams.iter().map(|team| {
            let members = self.log.members_of(team);
            mean(members.filter_map(|player| mean(&by_player[player]).value())).value()
        });
        TeamVariable { name: name.to_owned(), values: values.collect() }
    }
}

/// Fills the blank cells of these events, if all the others agree.
fn fill_blanks(cells: &mut [&str], events: &[usize]) {
    let mut filled = events.iter().map(|&at| cells[at].trim()).filter(|cell| !cell.is_empty());
    if let Some(first) = filled.next().filter(|first| filled.all(|cell| cell == *first)) {
        events.iter().for_each(|&at| cells[at] = first);
    }
}

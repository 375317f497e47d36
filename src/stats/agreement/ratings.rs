//! Reads raters' labels from one table, or from a table each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::count_table::refuse_counts;
use super::labels::{Categories, Combinations, Uses};
use crate::codebook::{MAX_CODES, MAX_COMBINABLE_CODES};
use crate::error::{Error, Result, counted, listed, quoted};
use crate::table::{Column, Row, Table};
use crate::warning::{Warning, WarningKind};

/// The most columns that may be compared at once. Every pair of them is reported.
const MAX_RATERS: usize = 30;

/// The labels that two or more raters gave to the same rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Ratings {
    pub(super) raters: Vec<String>,
    pub(super) categories: Vec<String>,
    /// The codes of each category, if a cell may hold several.
    pub(super) combinations: Option<Combinations>,
    /// For each rater, an index into `categories` per row, or `None` for a blank.
    pub(super) labels: Vec<Vec<Option<usize>>>,
    pub(super) teams: Option<Vec<String>>,
    pub(super) warnings: Vec<Warning>,
}

/// One rated thing, with its labels as typed.
struct Item {
    labels: Vec<Option<String>>,
    team: Option<String>,
}

/// One rated thing of several tables, with its row in each.
struct Joined {
    item: Item,
    lines: Vec<Option<usize>>,
}

impl Joined {
    fn blank(raters: usize) -> Self {
        Self { item: Item { labels: vec![None; raters], team: None }, lines: vec![None; raters] }
    }

    fn add(&mut self, rater: usize, row: &Row, column: Column, team: Option<Column>) -> Result<()> {
        if let Some(first) = self.lines[rater].replace(row.line()) {
            let remedy =
                "Keep one of the rows, or add to --join-on a column that tells them apart.";
            return Err(row.error(format!("row {first} has the same key"), remedy));
        }
        self.item.labels[rater] = label(row, column);
        if self.item.team.is_none() {
            self.item.team = team_of(row, team)?;
        }
        Ok(())
    }
}

/// A warning about the rows of one rater's `file` that another file lacks.
fn unmatched_rows<'a>(
    joined: impl Iterator<Item = &'a Joined>,
    rater: usize,
    file: &str,
) -> Option<Warning> {
    let partial = joined.filter(|joined| joined.lines.contains(&None));
    let lines: Vec<usize> = partial.filter_map(|joined| joined.lines[rater]).collect();
    Some(WarningKind::LeftOut.warning(format!(
        "The keys of {} of {file} are missing from another file; the first is row {}.",
        counted(lines.len(), "row"),
        lines.iter().min()?
    )))
}

impl Ratings {
    /// Reads a rater from each of `columns`. Rows belong to teams if the table has the column
    /// `team`. For anonymous results the raters are numbered.
    pub fn from_table(table: &Table, columns: &[String], team: Option<&str>) -> Result<Self> {
        check_rater_count(columns.len())?;
        let found = columns
            .iter()
            .map(|name| label_column(table, name))
            .collect::<Result<Vec<Column>>>()?;
        if let Some(at) = (1..found.len()).find(|&at| found[..at].contains(&found[at])) {
            return Err(Error::Usage(format!("--columns names {} twice", quoted(&columns[at]))));
        }
        refuse_counts(table, &found)?;
        let team = team_column(table, team)?.filter(|team| !found.contains(team));
        let mut items = Vec::new();
        for row in table.rows() {
            let row = row?;
            let labels: Vec<Option<String>> =
                found.iter().map(|&column| label(&row, column)).collect();
            let team = match team_of(&row, team) {
                Err(_) if labels.iter().flatten().count() < 2 => None,
                team => team?,
            };
            items.push(Item { team, labels });
        }
        let raters = if table.is_anonymous() { numbered(columns.len()) } else { columns.to_vec() };
        Ratings::from_items(raters, items, team.is_some(), table)
    }

    /// Reads a rater from each table, and matches their rows on the `keys` columns, in any case.
    ///
    /// `columns` names each table's column of labels, or the one name that they all use.
    /// A row that a table lacks is a blank of that rater.
    pub fn join(
        tables: &[Table],
        columns: &[String],
        keys: &[String],
        team: Option<&str>,
    ) -> Result<Self> {
        check_rater_count(tables.len())?;
        if keys.is_empty() {
            return Err(Error::Usage(
                "name the columns that match the files' rows, as in --join-on id".into(),
            ));
        }
        if ![1, tables.len()].contains(&columns.len()) {
            return Err(Error::Usage(
                "--columns needs one name for each file, or one name that all use".into(),
            ));
        }
        let mut joined: BTreeMap<Vec<String>, Joined> = BTreeMap::new();
        let mut has_teams = false;
        for (rater, (table, name)) in tables.iter().zip(columns.iter().cycle()).enumerate() {
            let column = label_column(table, name)?;
            let team = team_column(table, team)?;
            let remedy = "Every file needs all the columns that --join-on names.";
            let keys = keys.iter().map(|key| table.require(key, remedy));
            let keys = keys.collect::<Result<Vec<Column>>>()?;
            has_teams |= team.is_some();
            table.visit_rows(|row| {
                let key = keys.iter().map(|&key| Ok(unpadded(row.id(key)?).to_lowercase()));
                let entry = joined.entry(key.collect::<Result<Vec<String>>>()?);
                entry.or_insert_with(|| Joined::blank(tables.len())).add(rater, row, column, team)
            })?;
        }
        let raters = rater_names(tables, columns);
        let warnings = tables.iter().enumerate().filter_map(|(rater, table)| {
            let file = if table.is_anonymous() { raters[rater].clone() } else { file_name(table) };
            unmatched_rows(joined.values(), rater, &file)
        });
        let warnings = warnings.collect();
        let items = joined.into_values().map(|joined| joined.item).collect();
        Ok(Ratings { warnings, ..Ratings::from_items(raters, items, has_teams, &tables[0])? })
    }

    pub(super) fn rows(&self) -> usize {
        self.labels[0].len()
    }

    /// The number of raters who labelled a row.
    pub(super) fn labels_in(&self, row: usize) -> usize {
        self.labels.iter().filter(|column| column[row].is_some()).count()
    }

    fn codes_of(&self, category: usize) -> Vec<&str> {
        match &self.combinations {
            Some(Combinations { codes, sets }) => {
                sets[category].iter().map(|code| codes[usize::from(code)].as_str()).collect()
            }
            None => vec![&self.categories[category]],
        }
    }

    /// A warning about labels that only one rater used, which are often slips of spelling.
    pub(super) fn one_sided_labels(&self) -> Option<Warning> {
        let mut users: BTreeMap<&str, usize> = BTreeMap::new();
        for column in &self.labels {
            let categories: BTreeSet<usize> = column.iter().flatten().copied().collect();
            let used: BTreeSet<&str> =
                categories.into_iter().flat_map(|at| self.codes_of(at)).collect();
            used.into_iter().for_each(|label| *users.entry(label).or_default() += 1);
        }
        let labels =
            listed(users.into_iter().filter(|&(_, users)| users == 1).map(|(label, _)| label));
        (!labels.is_empty()).then(|| {
            WarningKind::SuspectInput.warning(format!(
                "Only one rater used each of these labels, so check their spelling: {labels}."
            ))
        })
    }

    fn from_items(
        raters: Vec<String>,
        items: Vec<Item>,
        has_teams: bool,
        table: &Table,
    ) -> Result<Self> {
        let mut uses = Uses::new();
        for label in items.iter().flat_map(|item| item.labels.iter().flatten()) {
            *uses.entry(label).or_default() += 1;
        }
        let Categories { names, positions, combinations } =
            Categories::of(&uses).ok_or_else(|| {
                let problem = format!(
                    "the columns {} hold {} different labels, and 1 to {MAX_CODES} are allowed, or \
                 {MAX_COMBINABLE_CODES} codes if a cell may have several",
                    listed(&raters),
                    uses.len()
                );
                let remedy = "Check that --columns names the columns of codes, not of ids or text.";
                table.error(problem, remedy)
            })?;
        let column = |rater: usize| {
            items
                .iter()
                .map(|item| positions.get(item.labels[rater].as_deref()?).copied())
                .collect()
        };
        Ok(Ratings {
            labels: (0..raters.len()).map(column).collect(),
            raters,
            categories: names,
            combinations,
            teams: has_teams
                .then(|| items.iter().map(|item| item.team.clone().unwrap_or_default()).collect()),
            warnings: Vec::new(),
        })
    }
}

fn check_rater_count(count: usize) -> Result<()> {
    if (2..=MAX_RATERS).contains(&count) {
        return Ok(());
    }
    Err(Error::Usage(format!(
        "name 2 to {MAX_RATERS} raters, as in --columns rater1,rater2, or give a file for each"
    )))
}

fn label_column(table: &Table, name: &str) -> Result<Column> {
    table.require(name, "Name the columns that hold the raters' labels with --columns.")
}

fn team_column(table: &Table, name: Option<&str>) -> Result<Option<Column>> {
    name.map_or(Ok(None), |name| table.find(name))
}

fn team_of(row: &Row, team: Option<Column>) -> Result<Option<String>> {
    let read = |column| {
        let remedy = "Fill in the team, or use --no-teams to treat the rows as independent.";
        row.id(column)
            .map(str::to_owned)
            .map_err(|_| row.cell_error(column, "the cell is empty", remedy))
    };
    team.map(read).transpose()
}

fn label(row: &Row, column: Column) -> Option<String> {
    row.label(column).map(|text| unpadded(text).to_owned())
}

/// A cell without the `.0` that pandas and SPSS add to whole numbers.
fn unpadded(text: &str) -> &str {
    let is_padded = |(whole, zeros): &(&str, &str)| {
        whole.parse::<i64>().is_ok() && zeros.bytes().all(|b| b == b'0')
    };
    text.split_once(['.', ',']).filter(is_padded).map_or(text, |(whole, _)| whole)
}

fn file_name(table: &Table) -> String {
    Path::new(table.file()).file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The columns' names if they differ, else the files' names if those do, else numbers.
fn rater_names(tables: &[Table], columns: &[String]) -> Vec<String> {
    let tells_apart = |names: &Vec<String>| {
        names.len() == tables.len() && (1..names.len()).all(|at| !names[..at].contains(&names[at]))
    };
    if tables[0].is_anonymous() {
        return numbered(tables.len());
    }
    [columns.to_vec(), tables.iter().map(file_name).collect()]
        .into_iter()
        .find(tells_apart)
        .unwrap_or_else(|| numbered(tables.len()))
}

fn numbered(raters: usize) -> Vec<String> {
    (1..=raters).map(|number| format!("rater {number}")).collect()
}

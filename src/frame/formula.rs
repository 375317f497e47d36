//! Keeps text from being run as a formula when a CSV file is opened in a spreadsheet.

use std::borrow::Cow;

/// What a formula begins with. Some spreadsheets take the full-width signs for the usual ones.
const SIGNS: [char; 8] = ['=', '+', '-', '@', '\u{ff1d}', '\u{ff0b}', '\u{ff0d}', '\u{ff20}'];
/// Where a spreadsheet that does not split at commas starts a new cell, even within quotes.
pub(super) const BREAKS: [char; 4] = [';', '\t', '\r', '\n'];

/// Whether `text` needs a leading apostrophe. Text that looks as if it had been given one gets
/// another, so that [`unguard`] always restores the original.
pub(crate) fn needs_guard(text: &str) -> bool {
    if text.bytes().next().is_none_or(|first| first.is_ascii_alphanumeric()) {
        return false;
    }
    let rest = text.trim_start_matches(['\'', ' ']);
    let is_number = || {
        text.bytes().all(|b| b.is_ascii_digit() || b"+-.".contains(&b))
            && text.parse::<f64>().is_ok()
    };
    (rest.starts_with(SIGNS) || rest.starts_with(['\t', '\r', '\n'])) && !is_number()
}

/// Removes the apostrophe that guards a cell.
pub(crate) fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

fn could_be_formula(piece: &str) -> bool {
    piece.trim_start_matches(['\'', '"', ' ']).starts_with(SIGNS)
}

/// `text` with an apostrophe before each formula that would begin a cell if the file were split at
/// semicolons or tabs.
pub(crate) fn guard_within(text: &str) -> Cow<'_, str> {
    change_later_pieces(text, |piece| could_be_formula(piece).then(|| format!("'{piece}")))
}

/// Undoes [`guard_within`].
pub(crate) fn unguard_within(cell: &str) -> Cow<'_, str> {
    change_later_pieces(cell, |piece| {
        piece.strip_prefix('\'').filter(|rest| could_be_formula(rest)).map(String::from)
    })
}

/// A quick test of whether [`unguard_within`] could change any cell of a row.
pub(crate) fn may_have_guard_within(row: &str) -> bool {
    row.match_indices('\'').any(|(at, _)| row[..at].ends_with(BREAKS))
}

fn change_later_pieces(text: &str, change: impl Fn(&str) -> Option<String>) -> Cow<'_, str> {
    let mut pieces = text.split_inclusive(BREAKS);
    let first = pieces.next().unwrap_or_default();
    if !pieces.clone().any(|piece| change(piece).is_some()) {
        return text.into();
    }
    let rest: String = pieces.map(|piece| change(piece).unwrap_or_else(|| piece.into())).collect();
    format!("{first}{rest}").into()
}

//! Writes CSV files.

use std::io::Write;

use super::formula;

/// A CSV file being written: UTF-8, commas, decimal points, and an empty cell for a missing value.
/// Text that a spreadsheet would run as a formula gets a leading apostrophe, which
/// [`Table`](crate::table::Table) removes.
///
/// ```
/// use collabscope::table::Sheet;
/// let mut sheet = Sheet::new(["text", "count", "share"]);
/// sheet.cell("=SUM(A1)").cell(3_usize).cell(None::<f64>).end_row();
/// assert_eq!(sheet.into_bytes(), b"text,count,share\n'=SUM(A1),3,\n");
/// ```
#[derive(Debug, Default)]
pub struct Sheet {
    bytes: Vec<u8>,
    in_row: bool,
}

/// A value that can fill a cell of a [`Sheet`].
pub trait Cell {
    /// Appends the value as CSV.
    fn write(&self, bytes: &mut Vec<u8>);
}

impl Sheet {
    /// Starts a file with these headers. `Sheet::default()` starts a later piece of a file.
    pub fn new<T: AsRef<str>>(headers: impl IntoIterator<Item = T>) -> Self {
        let mut sheet = Self::default();
        for header in headers {
            sheet.cell(header.as_ref());
        }
        sheet.end_row();
        sheet
    }

    /// Adds a cell to the current row.
    pub fn cell(&mut self, value: impl Cell) -> &mut Self {
        if std::mem::replace(&mut self.in_row, true) {
            self.bytes.push(b',');
        }
        value.write(&mut self.bytes);
        self
    }

    /// Adds several cells to the current row.
    pub fn cells<T: Cell>(&mut self, values: impl IntoIterator<Item = T>) -> &mut Self {
        values.into_iter().fold(self, Self::cell)
    }

    /// Ends the current row.
    pub fn end_row(&mut self) {
        self.bytes.push(b'\n');
        self.in_row = false;
    }

    /// The file's contents.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

/// For each byte: 2 for the [`formula::BREAKS`], 1 for the others that need quotes, or else 0.
/// Semicolons and tabs are quoted too, so that no reader takes them for the separator.
const SPECIAL: [u8; 256] = {
    let mut table = [0; 256];
    (table[b',' as usize], table[b'"' as usize]) = (1, 1);
    let mut at = 0;
    while at < formula::BREAKS.len() {
        table[formula::BREAKS[at] as usize] = 2;
        at += 1;
    }
    table
};

impl Cell for str {
    fn write(&self, bytes: &mut Vec<u8>) {
        let special = self.bytes().fold(0, |all, byte| all | SPECIAL[usize::from(byte)]);
        if special > 0 {
            bytes.push(b'"');
        }
        if formula::needs_guard(self) {
            bytes.push(b'\'');
        }
        if special == 0 {
            return bytes.extend_from_slice(self.as_bytes());
        }
        let text = if special > 1 { formula::guard_within(self) } else { self.into() };
        // Each quotation mark ends one piece and starts the next, and so is written twice.
        let mut start = 0;
        for at in memchr::memchr_iter(b'"', text.as_bytes()) {
            bytes.extend_from_slice(&text.as_bytes()[start..=at]);
            start = at;
        }
        bytes.extend_from_slice(&text.as_bytes()[start..]);
        bytes.push(b'"');
    }
}

/// Appends the shortest spelling that reads back as the same number, which must be from 1e-5 to
/// 1e9 in size, or to 1e15 in double precision, and so has no exponent.
pub(super) fn write_decimal(number: impl zmij::Float, bytes: &mut Vec<u8>) {
    let mut buffer = zmij::Buffer::new();
    let spelling = buffer.format_finite(number);
    bytes.extend_from_slice(spelling.strip_suffix(".0").unwrap_or(spelling).as_bytes());
}

impl Cell for String {
    fn write(&self, bytes: &mut Vec<u8>) {
        self.as_str().write(bytes);
    }
}

/// The shortest spelling that reads back as the same number. NaN and infinities are left empty.
impl Cell for f64 {
    fn write(&self, bytes: &mut Vec<u8>) {
        match self.abs() {
            0.0..1e15 if *self == *self as i64 as f64 => (*self as i64).write(bytes),
            1e-5..1e15 => write_decimal(*self, bytes),
            // Writing to memory cannot fail.
            size if size.is_finite() => _ = write!(bytes, "{self:e}"),
            _ => {}
        }
    }
}

/// 1 or 0.
impl Cell for bool {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.push(b'0' + u8::from(*self));
    }
}

macro_rules! whole_number_cells {
    ($($kind:ty),*) => {$(
        impl Cell for $kind {
            fn write(&self, bytes: &mut Vec<u8>) {
                bytes.extend_from_slice(itoa::Buffer::new().format(*self).as_bytes());
            }
        }
    )*};
}
whole_number_cells!(u8, u32, u64, usize, i64);

impl<T: Cell> Cell for Option<T> {
    fn write(&self, bytes: &mut Vec<u8>) {
        if let Some(value) = self {
            value.write(bytes);
        }
    }
}

impl<T: Cell + ?Sized> Cell for &T {
    fn write(&self, bytes: &mut Vec<u8>) {
        (**self).write(bytes);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() })]

        #[test]
        fn a_decimal_is_as_short_as_the_standard_librarys_and_reads_back(power in -5.0..15.0_f64) {
            let double = -(10.0_f64.powf(power));
            let single = 10.0_f32.powf(power.min(8.99) as f32);
            let [mut of_double, mut of_single] = [Vec::new(), Vec::new()];
            write_decimal(double, &mut of_double);
            write_decimal(single, &mut of_single);
            prop_assert_eq!(of_double.len(), double.to_string().len());
            prop_assert_eq!(of_single.len(), single.to_string().len());
            prop_assert_eq!(str::from_utf8(&of_double)?.parse(), Ok(double));
            prop_assert_eq!(str::from_utf8(&of_single)?.parse(), Ok(single));
        }
    }
}

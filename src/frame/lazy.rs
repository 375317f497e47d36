//! A result table whose rows are made when they are asked for, so that a large one is never held.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::columns::{Column, Frame, Values};
use super::field::{Header, Value};
use super::schema::{Layout, Record, Schema, Shape, ToValues};
use super::sheet::{Cell, Sheet, write_decimal};
use crate::job::checkpoint;

/// About how many cells one thread formats at a time.
const STRETCH_CELLS: usize = 1 << 14;

type Fill = dyn Fn(Range<usize>, &mut dyn FnMut(&dyn ToValues)) + Send + Sync;

/// The rows of one [`Schema`], ready to become a CSV file or a [`Frame`].
#[derive(Clone)]
pub struct LazyFrame {
    layout: &'static Layout,
    height: usize,
    fill: Arc<Fill>,
}

impl<R: Record> Schema<R> {
    /// The table of these rows.
    pub(crate) fn of(&'static self, rows: impl IntoIterator<Item = R>) -> LazyFrame
    where
        R: Send + Sync,
    {
        let rows: Vec<R> = rows.into_iter().collect();
        self.lazily(rows.len(), move |range, put| rows[range].iter().for_each(|row| put(row)))
    }

    /// A table of `height` rows, of which `fill` hands over those in a range. They may borrow.
    pub(crate) fn lazily(
        &'static self,
        height: usize,
        fill: impl Fn(Range<usize>, &mut dyn FnMut(&dyn ToValues)) + Send + Sync + 'static,
    ) -> LazyFrame {
        LazyFrame { layout: &self.layout, height, fill: Arc::new(fill) }
    }
}

/// A number in single precision, in the shortest spelling that reads back alike.
struct Single(f32);

impl Cell for Single {
    fn write(&self, bytes: &mut Vec<u8>) {
        // Writing to memory cannot fail.
        match self.0.abs() {
            1e-5..1e9 => write_decimal(self.0, bytes),
            size if size.is_normal() => _ = write!(bytes, "{:e}", self.0),
            _ => f64::from(self.0).write(bytes),
        }
    }
}

impl Single {
    /// The number that a reader of the file gets.
    fn as_read(&self) -> Option<f64> {
        let mut spelling = Vec::new();
        self.write(&mut spelling);
        str::from_utf8(&spelling).ok()?.parse().ok()
    }
}

impl LazyFrame {
    /// Its name, description and fields.
    pub fn layout(&self) -> &'static Layout {
        self.layout
    }

    /// The columns of its first row or, without one, those that every row would have.
    pub fn headers(&self) -> Vec<Header> {
        let mut headers = None;
        (self.fill)(0..self.height.min(1), &mut |row| headers = Some(row.headers()));
        headers.unwrap_or_else(|| {
            let columns = self.layout.columns.iter();
            columns
                .filter(|column| matches!(column.shape, Shape::Required | Shape::Optional))
                .map(|column| Header { name: column.name.to_owned(), kind: column.kind })
                .collect()
        })
    }

    /// Writes the CSV file, formatting stretches of rows in parallel.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let headers = self.headers();
        out.write_all(&Sheet::new(headers.iter().map(|header| &header.name)).into_bytes())?;
        let stretch = STRETCH_CELLS.div_ceil(headers.len().max(1));
        let starts: Vec<usize> = (0..self.height).step_by(stretch).collect();
        for starts in starts.chunks(4 * rayon::current_num_threads()) {
            checkpoint();
            let stretches: Vec<Vec<u8>> = starts
                .par_iter()
                .map(|&start| self.format(start..self.height.min(start + stretch)))
                .collect();
            stretches.iter().try_for_each(|bytes| out.write_all(bytes))?;
        }
        Ok(())
    }

    fn format(&self, rows: Range<usize>) -> Vec<u8> {
        let mut sheet = Sheet::default();
        (self.fill)(rows, &mut |row| {
            row.emit(&mut |value| match value {
                Value::Number(number) if self.layout.is_single_precision => {
                    sheet.cell(Single(number as f32));
                }
                value => _ = sheet.cell(value),
            });
            sheet.end_row();
        });
        sheet.into_bytes()
    }

    /// The table as columns, with exactly the numbers of its file.
    pub fn collect(&self) -> Frame {
        let empty = |Header { name, kind }| Column {
            name,
            values: Values::with_capacity(kind, self.height),
        };
        let mut columns: Vec<Column> = self.headers().into_iter().map(empty).collect();
        (self.fill)(0..self.height, &mut |row| {
            let mut columns = columns.iter_mut();
            row.emit(&mut |value| {
                let column = columns.next().expect("every row has the first row's columns");
                column.values.push(match value {
                    Value::Number(number) if self.layout.is_single_precision => {
                        Single(number as f32).as_read().map_or(Value::Missing, Value::Number)
                    }
                    value => value,
                });
            });
        });
        Frame { columns }
    }
}

impl Frame {
    /// The rows of a frame that has the columns of `schema`.
    pub fn records<R: Record>(&self, schema: &Schema<R>) -> Vec<R> {
        let headers: Vec<&str> = self.columns.iter().map(|column| column.name.as_str()).collect();
        let spans = schema.spans(&headers);
        let record = |row| {
            let positions = spans.iter().flat_map(|span| &span.positions);
            let values: Vec<Value> =
                positions.map(|&at| self.columns[at].values.get(row)).collect();
            R::read(&spans, &values)
        };
        (0..self.height()).map(record).collect()
    }
}

//! Turns tables into a Q-matrix, responses and covariates.

mod covariates;
mod qmatrix;
mod responses;

pub use covariates::{COVARIATE_HEADERS, read_covariates};
pub use qmatrix::{Q_HEADERS, read_q};
pub use responses::{FromLog, RESPONSE_HEADERS, read_responses};

use crate::error::Error;
use crate::table::Table;

/// For `map_err`: names the table's file in an error that has no place.
fn in_file(table: &Table) -> impl Fn(Error) -> Error + '_ {
    |error| match error {
        Error::Data { problem, remedy } => table.error(problem, remedy),
        placed => placed,
    }
}

//! How a driver's cases and results look in tables.

use quantrtl_gen::design::Kernel;

use super::table::{Column, Row, Value};
use super::{Driver, FileOption, HostError, Inputs, Outcome};

/// A driver whose cases are the rows of a table.
pub trait Tabular: Driver + Sized + 'static {
    /// The parameters of the designs that it drives.
    type Kernel: Kernel;

    /// The files that it takes besides the main table and the results.
    const FILES: &'static [FileOption] = &[];
    /// Whether a `status` column follows the results.
    const HAS_STATUS: bool = true;
    /// The most cases that are computed together. Memory grows with it.
    const BATCH: usize = 1 << 16;
    /// Whether cases of one batch can share work.
    const SHARES_WORK: bool = false;

    /// Makes the driver, and reads its side tables from `inputs`.
    fn open(kernel: &Self::Kernel, inputs: &Inputs) -> Result<Self, HostError>;

    /// [`Tabular::BATCH`], or less where these inputs make each result large.
    fn batch(&self) -> usize {
        Self::BATCH
    }

    /// What the user should know about the side tables, though it is no fault.
    fn remarks(&self) -> Vec<String> {
        Vec::new()
    }

    /// The main table to use when none is given, as CSV.
    fn example(&self) -> String;

    /// The columns of the main table, in the order in which [`Row::cells`] gives them.
    fn columns(&self) -> Vec<Column<'_>>;

    /// If each row is computed in several ways, such as under scenarios: a column to tell them apart, and their names.
    fn variants(&self) -> Option<(&'static str, &[String])> {
        None
    }

    /// The case in `row`, under the variant of this index. Without variants the index is 0.
    fn read(&self, row: Row, variant: usize) -> Outcome<Self::Input>;

    /// The names of the results, without `status`.
    fn results(&self) -> Vec<&str>;

    /// Calls `cell` once for each of [`Tabular::results`].
    fn write(&self, output: &Self::Output, cell: impl FnMut(Value));

    /// Calls `line` for each line that a case adds to the [`FileOption::Output`] in [`Tabular::FILES`].
    fn write_extra(&self, _input: &Self::Input, _output: &Self::Output, _line: impl FnMut(&[Value])) {}
}

//! The files of a run.

use std::collections::BTreeMap;

use super::table::{Column, Conventions, Source, Table, TableError};

/// A file that a driver takes besides the main table and the results. Its name is a flag of `run`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileOption {
    /// A table to read.
    Input {
        /// The flag.
        name: &'static str,
        /// What it holds, in a line without a full stop.
        help: &'static str,
    },
    /// A table to write. A driver has at most one.
    Output {
        /// The flag.
        name: &'static str,
        /// What it holds, in a line without a full stop.
        help: &'static str,
        /// Its columns, after `row` (the main table's row, from 1) and the variant if there are any.
        columns: &'static [&'static str],
    },
}

/// What a run is given. The default is the built-in example.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// The main table, or `None` for the built-in example.
    pub main: Option<Source>,
    /// Side tables, by the names of their [`FileOption::Input`]s.
    pub side: BTreeMap<&'static str, Source>,
    /// Whether the [`FileOption::Output`] is asked for.
    pub extra: bool,
    /// How to read them all.
    pub conventions: Conventions,
}

impl Inputs {
    /// A main table and nothing else.
    pub fn new(main: Source) -> Self {
        Self { main: Some(main), ..Self::default() }
    }

    /// Opens the side table `name`, if it was given.
    pub fn side_table(&self, name: &str, columns: &[Column]) -> Result<Option<Table>, TableError> {
        self.side.get(name).map(|source| Table::open(source, columns, self.conventions)).transpose()
    }
}

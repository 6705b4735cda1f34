//! A map's or a pairwise sum's rows, in tables.

use std::io::Read;

use itertools::Itertools;
use quantrtl_gen::design::Design;
use quantrtl_gen::lang::{Compiled, Pattern, Protocol};
use rand::SeedableRng;

use super::Rows;
use crate::host::table::{Column, Row, Source, Table, Value};
use crate::host::{FileOption, Host, HostError, Inputs, Outcome, Random, Registration, Studied, Survey, Tabular};
use crate::lang::{Numbers, random};

/// The most rows `j`, all of which are in memory.
const MAX_OTHERS: usize = 1 << 22;
/// The most bytes of them that are taken from a pipe.
const MAX_PIPED_BYTES: u64 = 1 << 30;
const EXAMPLE_ROWS: usize = 12;
const STUDY_ROWS: usize = 1024;

const SOURCES: &str = "sources";

/// A pairwise sum reads its table twice, which a pipe allows only through memory.
pub(in crate::lang) fn open(design: &Design, inputs: &Inputs) -> Result<Box<dyn Host>, HostError> {
    let mut inputs = inputs.clone();
    let is_pairwise = design.kernel::<Compiled>().is_some_and(|kernel| kernel.program.pattern == Pattern::Pairwise);
    let reads_twice = is_pairwise && !inputs.side.contains_key(SOURCES);
    if let Some(pipe) = inputs.main.as_mut().filter(|source| reads_twice && source.size().is_none()) {
        let mut bytes = Vec::new();
        match pipe.open().and_then(|pipe| pipe.take(MAX_PIPED_BYTES).read_to_end(&mut bytes)) {
            Ok(size) if (size as u64) < MAX_PIPED_BYTES => *pipe = Source::text(pipe.to_string(), bytes),
            Ok(_) => return Err(HostError::Usage(format!("{pipe}: a pairwise sum takes under 1 GiB from a pipe"))),
            Err(error) => return Err(HostError::Usage(format!("{pipe}: {error}"))),
        }
    }
    (Registration::of::<Rows>().open)(design, &inputs)
}

impl Rows {
    /// A table of `count` typical rows.
    fn typical(&self, count: usize) -> String {
        let (inputs, mut random) = (&self.kernel.program.inputs, Random::seed_from_u64(0));
        let rows =
            (0..count).map(|_| inputs.iter().map(|it| format!("{:?}", random::typical(&mut random, it))).join(","));
        [inputs.iter().map(|input| &input.name).join(",")].into_iter().chain(rows).join("\n")
    }
}

impl Tabular for Rows {
    type Kernel = Compiled;

    const FILES: &'static [FileOption] =
        &[FileOption::Input { name: SOURCES, help: "The rows j of a pairwise .kernel [default: INPUT itself]" }];

    fn open(kernel: &Compiled, inputs: &Inputs) -> Result<Self, HostError> {
        let (driver, sources) = (Self::new(kernel, Vec::new()), inputs.side.get(SOURCES));
        if driver.is_map() {
            return sources.map_or(Ok(driver), |_| Err(HostError::Usage(format!("a map takes no --{SOURCES}"))));
        }
        // Every sum would change if a bad row were left out, so one fails the whole table.
        let example = Source::text("example", driver.example());
        let source = sources.or(inputs.main.as_ref()).unwrap_or(&example);
        let mut table = Table::open(source, &driver.columns(), inputs.conventions)?;
        Ok(Self::new(kernel, table.collect(MAX_OTHERS, |row| driver.read(row, 0))?))
    }

    fn example(&self) -> String {
        self.typical(EXAMPLE_ROWS)
    }

    fn columns(&self) -> Vec<Column<'_>> {
        self.kernel.program.inputs.iter().map(|input| Column::required(&input.name)).collect()
    }

    fn read(&self, row: Row, _: usize) -> Outcome<Vec<f64>> {
        (0..self.kernel.program.inputs.len()).map(|column| row.get(column).quantity()).collect()
    }

    fn results(&self) -> Vec<&str> {
        self.kernel.program.outputs.iter().map(String::as_str).collect()
    }

    fn write(&self, numbers: &Numbers, cell: impl FnMut(Value)) {
        numbers.values.iter().copied().map(Value::Number).for_each(cell);
    }
}

impl Studied for Rows {
    fn survey(&self) -> Survey {
        Survey { inputs: Inputs::new(Source::text("typical rows", self.typical(STUDY_ROWS))), ..Survey::default() }
    }

    /// Every job of a pairwise sum takes the same time, so one full job stands for all.
    fn sample(&self, rows: &[Vec<f64>], times: usize) -> Vec<Vec<f64>> {
        let most = if self.is_map() { times << 14 } else { Protocol::most_own(&self.kernel).unwrap_or(1) };
        rows.iter().take(most).cloned().collect()
    }
}

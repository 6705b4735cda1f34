//! A whole table of cases in memory with their types erased, for studies.

use itertools::Itertools;

use super::table::{Problem, Records};
use super::{Fault, HostError, Inputs, Link, LinkError, Outcome, Studied, run};

/// The most cases in a workload.
pub const MAX_CASES: usize = 250_000;

/// A shorter workload is repeated for a rehearsal, which would otherwise show little but how the pipelines fill.
const FEWEST_REHEARSED: usize = 256;

/// The numbers of one result, each with the index of its name.
pub type Figures = Vec<(usize, f64)>;

/// How a workload's figures are computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// The hardware's bits.
    Values,
    /// The textbook, with the design's steps or points.
    Golden,
    /// The textbook's limit.
    Converged,
}

/// Where a case comes from, and what it is like.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    /// The line of its row, which its variants share.
    pub line: u64,
    /// Its value for each of the survey's facets, if it could be read.
    pub facets: Vec<f64>,
}

/// Numbered cases of some kernel. The same tables give the same numbers on every design of that kernel.
pub trait Workload: Sync {
    /// One for each case.
    fn origins(&self) -> &[Origin];

    /// What the user should know about the tables, though it is no fault.
    fn remarks(&self) -> &[String] {
        &[]
    }

    /// The cases that could not be read: the line of each, and why.
    fn unreadable(&self) -> Vec<(u64, &Fault)> {
        Vec::new()
    }

    /// The names that [`Figures`] refer to.
    fn figure_names(&self) -> Vec<&str>;

    /// The results of the cases `picks`.
    fn figures(&self, method: Method, picks: &[usize]) -> Vec<Outcome<Figures>>;

    /// The kernel's unit of work, and how many all cases take.
    fn work(&self) -> (&'static str, u64);

    /// Computes a sample of the cases on hardware, and returns the sample's work. See [`Studied::sample`] for `times`.
    fn rehearse(&self, link: &mut dyn Link, times: usize) -> Result<u64, LinkError>;
}

pub(super) struct InMemory<'a, D: Studied> {
    driver: &'a D,
    remarks: Vec<String>,
    origins: Vec<Origin>,
    cases: Vec<Outcome<D::Input>>,
}

impl<'a, D: Studied> InMemory<'a, D> {
    pub fn read(driver: &'a D, inputs: &Inputs) -> Result<Self, HostError> {
        let mut table = run::main_table(driver, inputs)?;
        let variants = driver.variants().map_or(1, |(_, names)| names.len());
        let (mut records, mut origins, mut cases) = (Records::default(), Vec::new(), Vec::new());
        while table.fill(&mut records, usize::MAX, 1 << 20)? {
            for (index, variant) in (0..records.len()).cartesian_product(0..variants) {
                if cases.len() == MAX_CASES {
                    return Err(table.header().error(Problem::TooManyRows(MAX_CASES / variants)).into());
                }
                let row = table.header().row(&records, index);
                let case = row.check().and_then(|()| driver.read_case(row, variant));
                if case.is_err() {
                    row.check_is_no_header()?;
                }
                let facets = case.as_ref().map(|case| driver.facets(case)).unwrap_or_default();
                origins.push(Origin { line: row.line(), facets });
                cases.push(case);
            }
        }
        let remarks = driver.remarks().into_iter().chain(table.header().remarks()).collect();
        Ok(Self { driver, remarks, origins, cases })
    }

    fn readable(&self) -> Vec<D::Input> {
        self.cases.iter().flatten().cloned().collect()
    }
}

impl<D: Studied> Workload for InMemory<'_, D> {
    fn origins(&self) -> &[Origin] {
        &self.origins
    }

    fn remarks(&self) -> &[String] {
        &self.remarks
    }

    fn unreadable(&self) -> Vec<(u64, &Fault)> {
        self.origins.iter().zip(&self.cases).filter_map(|(at, case)| Some((at.line, case.as_ref().err()?))).collect()
    }

    fn figure_names(&self) -> Vec<&str> {
        self.driver.figure_names()
    }

    fn figures(&self, method: Method, picks: &[usize]) -> Vec<Outcome<Figures>> {
        let inputs = picks.iter().flat_map(|&pick| &self.cases[pick]).cloned().collect_vec();
        let mut outputs = inputs.chunks(D::BATCH).flat_map(|batch| match method {
            Method::Values => self.driver.values(batch),
            Method::Golden => self.driver.golden(batch),
            Method::Converged => self.driver.converged(batch),
        });
        let figures = |&pick: &usize| {
            let input = self.cases[pick].as_ref().map_err(Fault::clone)?;
            let (output, mut figures) = (outputs.next().expect("a driver answers every case")?, Figures::new());
            self.driver.figures(input, &output, |name, number| figures.push((name, number)));
            Ok(figures)
        };
        picks.iter().map(figures).collect()
    }

    fn work(&self) -> (&'static str, u64) {
        (D::WORK, self.readable().chunks(D::BATCH).map(|batch| self.driver.work(batch)).sum())
    }

    fn rehearse(&self, link: &mut dyn Link, times: usize) -> Result<u64, LinkError> {
        let cases = self.readable();
        let enough = cases.iter().cycle().take(cases.len().max(times * FEWEST_REHEARSED)).cloned().collect_vec();
        let sample = self.driver.sample(&enough, times);
        self.driver.over(link, &sample).map(|_| self.driver.work(&sample))
    }
}

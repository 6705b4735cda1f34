//! The driver of `convoluter`: probabilities and loss units in, a distribution out.

use std::sync::Arc;

use itertools::Itertools;
use quantrtl_gen::cdo::{Chip, Convoluter};
use quantrtl_golden::credit::{CreditError, Factor, Loss, loss_distribution};
use rayon::prelude::*;

use super::job::{self, Job, Words};
use super::program::Program;
use super::{bound, random};
use crate::host::table::{Cell, Column, Row, Value};
use crate::host::{Driver, Fault, HostError, Inputs, Link, LinkError, Outcome, Random, Tabular};

/// Names that default independently.
#[derive(Clone, Debug, PartialEq)]
pub struct Portfolio {
    /// Each name's probability of default.
    pub defaults: Vec<f64>,
    /// What each default costs.
    pub losses: Vec<Loss>,
}

impl Portfolio {
    fn top(&self) -> usize {
        self.losses.iter().fold(0, |top, loss| top.saturating_add(loss.most()))
    }
}

/// Finds the probability of each total loss, from 0 units up, on a `convoluter` design.
#[derive(Clone, Copy, Debug)]
pub struct Convolver(Chip);

impl Convolver {
    /// The driver of `design`.
    pub fn new(design: &Convoluter) -> Self {
        Self(design.chip)
    }

    /// Its hardware.
    pub fn chip(&self) -> &Chip {
        &self.0
    }

    fn admit(&self, portfolio: &Portfolio) -> Outcome<()> {
        let Portfolio { defaults, losses } = portfolio;
        let (names, top, Chip { names: limit, buckets, .. }) = (defaults.len(), portfolio.top(), self.0);
        if let Some(&value) = defaults.iter().find(|default| !(0.0..=1.0).contains(*default)) {
            Err(CreditError::OutOfRange { field: "probability", value, range: "from 0 to 1" }.into())
        } else if names != losses.len() {
            let advice = format!("there are {names} probabilities and {} units; give one of each a name", losses.len());
            Err(Fault::new("units do not match probabilities", advice))
        } else if names > limit as usize {
            Err(CreditError::PoolTooLarge { names, limit: limit as usize }.into())
        } else if top >= buckets as usize {
            let advice = format!("units add up to {top} and the design has {buckets} buckets; raise `buckets`");
            Err(Fault::new("too many units", advice))
        } else {
            Ok(())
        }
    }

    fn convolve(
        &self,
        mut link: Option<&mut dyn Link>,
        all: &[Portfolio],
    ) -> Result<Vec<Outcome<Vec<f64>>>, LinkError> {
        let admitted = all.iter().filter(|portfolio| self.admit(portfolio).is_ok()).collect_vec();
        let jobs = admitted.chunk_by(|a, b| a.losses == b.losses).flat_map(|alike| {
            let program = Arc::new(Program::distribution(&self.0, &alike[0].losses, alike[0].top()));
            alike.iter().map(move |portfolio| {
                let words = Arc::new(Words { base: portfolio.defaults.clone(), ..Words::default() });
                Job::new(&self.0, program.clone(), words, Factor::none())
            })
        });
        let reversed = |_, results: &[f64]| results.iter().rev().copied().collect();
        let mut distributions = job::run(&self.0, &mut link, &jobs.collect_vec(), &reversed)?.into_iter();
        let answer = |portfolio| {
            self.admit(portfolio)?;
            let distribution = distributions.next().unwrap_or_default();
            bound::finite(&self.0, distribution.iter()).map(|()| distribution)
        };
        Ok(all.iter().map(answer).collect())
    }
}

impl Driver for Convolver {
    type Input = Portfolio;
    type Output = Vec<f64>;

    const WORK: &'static str = "distributions";

    fn golden(&self, portfolios: &[Portfolio]) -> Vec<Outcome<Vec<f64>>> {
        let distribution =
            |it: &Portfolio| self.admit(it).map(|()| loss_distribution(&it.defaults, &it.losses, it.top()));
        portfolios.par_iter().map(distribution).collect()
    }

    fn values(&self, portfolios: &[Portfolio]) -> Vec<Outcome<Vec<f64>>> {
        self.convolve(None, portfolios).expect("only a link can fail")
    }

    fn over(&self, link: &mut dyn Link, portfolios: &[Portfolio]) -> Result<Vec<Outcome<Vec<f64>>>, LinkError> {
        self.convolve(Some(link), portfolios)
    }

    fn work(&self, portfolios: &[Portfolio]) -> u64 {
        portfolios.iter().filter(|portfolio| self.admit(portfolio).is_ok()).count() as u64
    }

    fn check(&self, portfolio: &Portfolio, distribution: &Vec<f64>, golden: &Vec<f64>) -> Result<(), String> {
        let error: f64 = distribution.iter().zip_eq(golden).map(|(got, exact)| (got - exact).abs()).sum();
        let bound = bound::distribution_bound(&self.0, portfolio.defaults.len(), 1);
        if error <= bound {
            Ok(())
        } else {
            Err(format!("the buckets err by {error:e} in all, which is over {bound:e}"))
        }
    }

    fn random(&self, random: &mut Random, count: usize) -> Vec<Portfolio> {
        random::portfolios(&self.0, random, count)
    }

    fn quick_count(&self) -> usize {
        24
    }
}

impl Tabular for Convolver {
    type Kernel = Convoluter;

    const BATCH: usize = 1 << 12;

    fn open(design: &Convoluter, _: &Inputs) -> Result<Self, HostError> {
        Ok(Self::new(design))
    }

    fn remarks(&self) -> Vec<String> {
        bound::short_range(&self.0).into_iter().collect()
    }

    fn example(&self) -> String {
        "probabilities,units\n0.5 0.5,1 1\n0.1 0.2 0.3,1 2 4\n0.002 0.002 0.14 0.9,\n0.25,1.5\n".to_owned()
    }

    fn columns(&self) -> Vec<Column<'_>> {
        vec![Column::required("probabilities").or(&["probability"]), Column::optional("units")]
    }

    fn read(&self, row: Row, _: usize) -> Outcome<Portfolio> {
        let [probabilities, units] = row.cells();
        let defaults: Vec<f64> = probabilities.items()?.map(|item| item.fraction(1.0)).try_collect()?;
        let loss = |item: Cell| match item.number()? {
            units @ 0.0..=1e9 => Ok(Loss::new(units)),
            _ => Err(item.fault("out of range", "is not from 0 to the design's buckets")),
        };
        let losses = units.or(vec![Loss::whole(1); defaults.len()], |units| units.items()?.map(loss).collect())?;
        Ok(Portfolio { defaults, losses })
    }

    fn results(&self) -> Vec<&str> {
        vec!["distribution"]
    }

    fn write(&self, distribution: &Vec<f64>, mut cell: impl FnMut(Value)) {
        cell(Value::Numbers(distribution));
    }
}

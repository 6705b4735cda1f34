//! The checks on clocked engines, and the shrinking of a failure.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use quantrtl_emu::host::{Cases, Engine, Random};
use rand::{Rng, SeedableRng};

use super::lockstep::{Disturbance, Lockstep, Runner, wave_path};
use super::{Options, Subject, Verdict, VerifyError};
use crate::{Effort, EngineKind, Error};

/// The most runs that are spent on shrinking one failure.
const SHRINK_RUNS: usize = 48;
/// The most cases that a failure lists.
const CASES_SHOWN: usize = 3;

/// Some cases on some engines.
#[derive(Clone, Debug)]
struct Trial {
    engines: Vec<EngineKind>,
    picks: Vec<usize>,
    disturbance: Disturbance,
}

struct Failure {
    what: String,
    /// The engine that parted from the first, if one did.
    culprit: Option<EngineKind>,
}

pub(super) struct Clocked<'a> {
    options: &'a Options,
    cases: &'a dyn Cases,
    /// What `values` makes of each case.
    expected: &'a [String],
    /// From the fastest to the slowest.
    runners: Vec<Runner>,
    /// The undisturbed trials, each with the cycles that it took.
    trials: Vec<(Trial, u64)>,
    /// Why no more can be learnt.
    broken: Option<String>,
}

impl<'a> Clocked<'a> {
    /// Compiles the engines. Icarus will take only the first `icarus_cases`.
    pub fn new(
        subject: &Subject,
        options: &'a Options,
        cases: &'a dyn Cases,
        expected: &'a [String],
        icarus_cases: usize,
    ) -> Result<Self, VerifyError> {
        let hardware = subject.design.build()?;
        let rtl = || subject.verilog(&hardware.top);
        let (mut runners, mut broken) = (Vec::new(), None);
        for engine in options.engines.iter().copied().sorted().dedup() {
            match engine.simulator(&hardware, rtl, Effort::Quick) {
                Ok(simulator) => runners.extend(simulator.map(|simulator| (engine, simulator))),
                Err(error @ Error::Failed { .. }) => broken = broken.or(Some(error.to_string())),
                Err(error) => return Err(error.into()),
            }
        }
        let all = runners.iter().map(|&(engine, _)| engine).collect_vec();
        let fast = all.iter().copied().filter(|&engine| engine != EngineKind::Icarus).collect_vec();
        let mut groups = vec![(fast.clone(), cases.count()), (all.clone(), icarus_cases)];
        groups.retain(|(engines, _)| !engines.is_empty());
        if fast == all {
            groups.truncate(1);
        } else if icarus_cases == cases.count() {
            groups.drain(..groups.len() - 1);
        }
        let trial =
            |(engines, count)| Trial { engines, picks: (0..count).collect(), disturbance: Disturbance::default() };
        Ok(Self {
            options,
            cases,
            expected,
            runners,
            trials: groups.into_iter().map(|it| (trial(it), 0)).collect(),
            broken,
        })
    }

    pub fn same_bits(&mut self) -> Result<Verdict, VerifyError> {
        if let Some(why) = &self.broken {
            return Ok(Verdict::Failed(why.clone()));
        }
        for index in 0..self.trials.len() {
            let trial = self.trials[index].0.clone();
            match self.attempt(&trial, None) {
                Ok(cycles) => self.trials[index].1 = cycles,
                Err(failure) => return self.explain(trial, failure),
            }
        }
        Ok(self.passed())
    }

    pub fn same_cycles(&mut self) -> Result<Verdict, VerifyError> {
        if self.broken.is_some() {
            return Ok(Verdict::Skipped("the engines disagree even without them".to_owned()));
        }
        let mut random = Random::seed_from_u64(self.options.seed);
        for (trial, cycles) in self.trials.clone() {
            // Early resets meet the pipelines filling, and late ones meet replies on their way out.
            let latest = if trial.engines.contains(&EngineKind::Icarus) { vec![cycles] } else { vec![cycles, 256] };
            for latest in latest {
                let reset = random.random_range(1..=latest.max(1));
                let trial = Trial {
                    disturbance: Disturbance { gaps: Some(random.random()), reset: Some(reset) },
                    ..trial.clone()
                };
                if let Err(failure) = self.attempt(&trial, None) {
                    return self.explain(trial, failure);
                }
            }
        }
        Ok(self.passed())
    }

    fn passed(&self) -> Verdict {
        let tried =
            |(trial, _): &(Trial, u64)| format!("{} cases on {}", trial.picks.len(), trial.engines.iter().join(", "));
        match self.trials.iter().map(tried).join("; ") {
            tried if tried.is_empty() => Verdict::Skipped("no clocked engine was asked for".to_owned()),
            tried => Verdict::Passed(tried),
        }
    }

    /// Runs a trial, and gives its cycles.
    fn attempt(&mut self, trial: &Trial, waves: Option<&Path>) -> Result<u64, Failure> {
        let runners = self.runners.iter_mut().filter(|(engine, _)| trial.engines.contains(engine)).collect();
        let mut link = Lockstep { runners, disturbance: trial.disturbance, waves, culprit: None, cycles: 0 };
        let results = self.cases.results(&trial.picks, Engine::Link(&mut link));
        let results = results.map_err(|error| Failure { what: error.to_string(), culprit: link.culprit })?;
        let expected = trial.picks.iter().map(|&case| (case, &self.expected[case]));
        match expected.zip_eq(&results).find(|((_, expected), result)| expected != result) {
            None => Ok(link.cycles),
            Some(((case, expected), result)) => {
                let engine = trial.engines[0];
                let what = format!(
                    "values and {engine} disagree on case {case}:\nvalues gives {expected}\n{engine} gives {result}"
                );
                Err(Failure { what, culprit: None })
            }
        }
    }

    /// The smallest trial that can be found to fail as well.
    fn shrink(&mut self, mut trial: Trial, mut failure: Failure) -> (Trial, Failure) {
        trial.engines = [trial.engines[0]].into_iter().chain(failure.culprit).dedup().collect();
        let mut runs = 0..SHRINK_RUNS;
        'smaller: loop {
            for (simpler, _) in simpler(&trial).into_iter().zip(runs.by_ref()) {
                if let Err(again) = self.attempt(&simpler, None) {
                    (trial, failure) = (simpler, again);
                    continue 'smaller;
                }
            }
            return (trial, failure);
        }
    }

    fn explain(&mut self, trial: Trial, failure: Failure) -> Result<Verdict, VerifyError> {
        let before = trial.picks.len();
        let (trial, failure) = self.shrink(trial, failure);
        let Disturbance { gaps, reset } = trial.disturbance;
        let stalls = if gaps.is_some() { ", with stalls" } else { "" };
        let reset = reset.map(|cycle| format!(", with a reset after {cycle} cycles")).unwrap_or_default();
        let mut lines = vec![failure.what, format!("shrunk to {} of {before} cases{stalls}{reset}", trial.picks.len())];
        lines.extend(
            trial.picks.iter().take(CASES_SHOWN).map(|&case| format!("case {case}: {}", self.cases.describe(case))),
        );

        if let Some(folder) = &self.options.waves {
            fs::create_dir_all(folder).map_err(|cause| VerifyError::Waves(folder.clone(), cause))?;
            let _fails_again = self.attempt(&trial, Some(folder));
            let paths = trial.engines.iter().map(|&engine| wave_path(folder, engine)).filter(|path| path.exists());
            lines.extend(paths.map(|path| format!("waveform: {}", path.display())));
        }
        Ok(Verdict::Failed(self.broken.insert(lines.join("\n")).clone()))
    }
}

/// Trials that leave something out of `trial`, the boldest first.
fn simpler(trial: &Trial) -> Vec<Trial> {
    let Trial { picks, disturbance, .. } = trial;
    let (count, half) = (picks.len(), picks.len() / 2);
    let calmer = [Disturbance { reset: None, ..*disturbance }, Disturbance { gaps: None, ..*disturbance }];
    let calmer = calmer.into_iter().filter(|calmer| calmer != disturbance);
    let trim = count.div_ceil(4);
    let fewer = [0..half, half..count, 0..count - trim, trim..count].into_iter().unique();
    let fewer = fewer.filter(|kept| (1..count).contains(&kept.len()));
    (fewer.map(|kept| Trial { picks: picks[kept].to_vec(), ..trial.clone() }))
        .chain(calmer.map(|disturbance| Trial { disturbance, ..trial.clone() }))
        .collect()
}

//! A stencil as the commands see it: a `.npy` grid in, and another out.

use std::time::Instant;

use itertools::Itertools;
use quantrtl_gen::design::Design;
use rand::SeedableRng;

use super::{Evolution, Grid, GridError, Stencil};
use crate::host::{
    Cases, Drawn, Driver, Engine, Event, Fault, Figures, Host, HostError, Inputs, Link, LinkError, Method, Origin,
    Outcome, Outputs, Random, Stats, Workload, spread,
};
use crate::lang::random;

/// Cells along each axis of the example in one, two and three dimensions.
const EXAMPLE: [usize; 3] = [4096, 64, 20];
/// The most cells whose errors a study looks at.
const STUDY_CELLS: usize = 1 << 14;
/// The most cells along each axis that a study sends through the clocked engine.
const REHEARSAL: [usize; 3] = [1 << 16, 256, 48];

struct Loaded {
    driver: Stencil,
    case: Evolution,
}

pub(in crate::lang) fn open(design: &Design, inputs: &Inputs) -> Result<Box<dyn Host>, HostError> {
    let driver = design.kernel().and_then(Stencil::new).filter(|_| inputs.side.is_empty() && !inputs.extra);
    let driver = driver.ok_or_else(|| HostError::Usage("a stencil takes one grid, and no other file".into()))?;
    let grid = match &inputs.main {
        None => driver.typical([EXAMPLE[driver.dimensions - 1]; 3]),
        Some(source) => {
            let refusal = |why: &dyn std::fmt::Display| HostError::Usage(format!("{source}: {why}"));
            let fields = driver.kernel.program.inputs.len();
            let grid =
                source.open().map_err(GridError::Io).and_then(|it| Grid::read_npy(it, driver.dimensions, fields));
            let grid = grid.map_err(|error| refusal(&error))?;
            driver.accepts(&grid).map(|()| grid).map_err(|fault| refusal(&fault))?
        }
    };
    Ok(Box::new(Loaded { case: Evolution { grid, steps: driver.kernel.steps }, driver }))
}

impl Stencil {
    /// A grid of typical numbers, with as many of `sizes` as the stencil has axes.
    fn typical(&self, sizes: [usize; 3]) -> Grid {
        let mut random = Random::seed_from_u64(0);
        self.filled(sizes, |input| random::typical(&mut random, input))
    }
}

impl Loaded {
    fn evolve(&self, engine: &mut Engine) -> Result<Vec<f64>, LinkError> {
        Ok(self.driver.compute(engine, std::slice::from_ref(&self.case))?.remove(0)?.values)
    }
}

impl Host for Loaded {
    fn run(&self, mut engine: Engine, outputs: Outputs, report: &mut dyn FnMut(Event)) -> Result<Stats, HostError> {
        let (start, grid) = (Instant::now(), &self.case.grid);
        let cells = self.evolve(&mut engine).map_err(HostError::Link)?;
        let spent = if let Engine::Link(link) = engine { link.spent() } else { None };
        let seconds = spent.map_or_else(|| start.elapsed().as_secs_f64(), |spent| spent.seconds);

        let is_lost = |&cell: &usize| cells[cell..].iter().step_by(grid.size()).any(|number| !number.is_finite());
        let failed = if cells.iter().all(|it| it.is_finite()) { 0 } else { (0..grid.size()).filter(is_lost).count() };
        if failed > 0 {
            report(Event::Remark(&format!("{failed} cells are not finite; is the stencil stable at this time step?")));
        }
        let result = Grid::new(grid.shape(), cells).expect("steps keep a grid's shape");
        result.write_npy(&mut *outputs.results, self.driver.dimensions).and_then(|()| outputs.results.flush())?;
        let work = (Stencil::WORK, self.driver.work(std::slice::from_ref(&self.case)));
        Ok(Stats { rows: grid.size() as u64, failed: failed as u64, seconds, work, cycles: spent.map(|it| it.cycles) })
    }

    fn writes_text(&self) -> bool {
        false
    }

    fn cases(&self, seed: u64, count: usize) -> Box<dyn Cases + '_> {
        Box::new(Drawn::new(&self.driver, seed, count))
    }

    fn quick_count(&self) -> usize {
        self.driver.quick_count()
    }

    fn workload(&self) -> Result<Box<dyn Workload + '_>, HostError> {
        let cells = spread(self.case.grid.size(), STUDY_CELLS);
        let origins = cells.into_iter().map(|cell| Origin { line: cell as u64 + 1, facets: Vec::new() }).collect();
        Ok(Box::new(Cells { loaded: self, origins }))
    }
}

/// A study's cases: some cells of the grid, each with its number from 1 for a line.
struct Cells<'a> {
    loaded: &'a Loaded,
    origins: Vec<Origin>,
}

impl Workload for Cells<'_> {
    fn origins(&self) -> &[Origin] {
        &self.origins
    }

    fn figure_names(&self) -> Vec<&str> {
        self.loaded.driver.kernel.program.outputs.iter().map(String::as_str).collect()
    }

    fn figures(&self, method: Method, picks: &[usize]) -> Vec<Outcome<Figures>> {
        let mut engine = if method == Method::Values { Engine::Values } else { Engine::Golden };
        let cells = self.loaded.evolve(&mut engine).expect("the grid was accepted, and only a link can fail");
        let figures = |&pick: &usize| {
            let numbers = cells[self.origins[pick].line as usize - 1..].iter().step_by(self.loaded.case.grid.size());
            let figures = numbers.copied().enumerate().collect_vec();
            let is_finite = figures.iter().all(|(_, number)| number.is_finite());
            if is_finite { Ok(figures) } else { Err(Fault::new("not finite", "the cell is not finite")) }
        };
        picks.iter().map(figures).collect()
    }

    fn work(&self) -> (&'static str, u64) {
        (Stencil::WORK, self.loaded.driver.work(std::slice::from_ref(&self.loaded.case)))
    }

    fn rehearse(&self, link: &mut dyn Link, _times: usize) -> Result<u64, LinkError> {
        let Loaded { driver, case } = self.loaded;
        let grid = driver.typical(case.grid.shape().map(|size| size.min(REHEARSAL[driver.dimensions - 1])));
        let sample = [Evolution { grid, steps: case.steps.min(driver.kernel.chain) }];
        driver.over(link, &sample).map(|_| driver.work(&sample))
    }
}

//! A study with its gaps filled from the driver's survey: its points, and the tasks that measure each.

use itertools::Itertools;
use quantrtl_emu::host::{self, Inputs, Survey};
use quantrtl_gen::design::{Design, DesignError, Settings};
use quantrtl_gen::format::Format;

use crate::area::{CHANNELS, most_channels, with_channels};
use crate::axis::MAX_POINTS;
use crate::book::{Book, extra_figure};
use crate::task::{Reference, Setup, Task};
use crate::{Axis, Error, Result, Study};

/// The model's error costs far more to find than the rounding error, so it takes this many times fewer rows.
const MODEL_THINNING: usize = 4;

pub(crate) struct Sweep {
    /// The design before any axis is applied.
    pub base: Design,
    pub axes: Vec<Axis>,
    pub book: Book,
    pub survey: Survey,
    /// Each figure is one of `figures`.
    pub tolerance: Vec<(String, f64)>,
    /// The figures that every point computes on every row.
    pub figures: Vec<String>,
    /// Whether those include the driver's second table.
    extra: bool,
    /// Whether the user chose the channels.
    pinned: bool,
}

impl Sweep {
    pub fn new(study: &Study) -> Result<Self> {
        study.card.check()?;
        let settings = Settings::load(&study.design)?;
        let survey = host::open(&with(settings.clone(), &study.keys)?.design()?, &Inputs::default())?.survey();
        let is_preset = study.design.extension().is_none();
        let settings = with(with(settings, if is_preset { survey.keys } else { &[] })?, &study.keys)?;
        let is_set = |key: &str| study.keys.iter().any(|(set, _)| set == key);

        let mut inputs = study.inputs.clone();
        if inputs.main.is_none() {
            inputs.main.clone_from(&survey.inputs.main);
            inputs.side = survey.inputs.side.clone().into_iter().chain(inputs.side).collect();
        }
        let mut axes = study.axes.clone();
        if axes.is_empty() {
            let usual = survey.axes.iter().filter(|(key, _)| !is_set(key) && settings.key(key).is_ok());
            axes = usual.map(|(key, list)| Axis::new(key, list)).try_collect().map_err(Error::Unusable)?;
        }
        let axes: Vec<_> = axes.iter().map(|axis| admitted(axis, &settings)).try_collect()?;
        if axes.iter().map(|axis| axis.values.len() as f64).product::<f64>() > MAX_POINTS as f64 {
            return Err(Error::Unusable(format!("the axes make over {MAX_POINTS} points; give them fewer values")));
        }

        let pinned = is_set(CHANNELS) || axes.iter().any(|axis| axis.key == CHANNELS);
        let (base, book) = (settings.design()?, Book::read(&inputs)?);
        let mut sweep = Self { base, axes, book, survey, tolerance: vec![], figures: vec![], extra: false, pinned };
        let may_switch = sweep.survey.optional.is_none_or(|key| !is_set(key) && !sweep.sweeps(key));
        sweep.adopt(&study.tolerance, may_switch)?;
        Ok(sweep)
    }

    /// Takes `tolerance` or else the survey's, and turns on what is needed to compute the figures that it names.
    fn adopt(&mut self, tolerance: &[(String, f64)], may_switch: bool) -> Result<()> {
        let plain = self.figure_names(&self.base, false)?;
        let fuller = if may_switch { self.fuller(&self.base)? } else { self.base.clone() };
        let all = self.figure_names(&fuller, true)?;
        let usual = self.survey.tolerance.iter().map(|&(name, most)| (name.to_owned(), most)).collect_vec();
        let main = usual.first().map(|(name, _)| name).or(plain.first());
        let main = main.ok_or_else(|| Error::Unusable(format!("{} has no number to measure", self.base.name())))?;

        for (name, most) in if tolerance.is_empty() { &usual } else { tolerance } {
            let name = if name.is_empty() { main } else { name };
            let refusal = |cause: String| Error::Unusable(format!("the tolerance of {} {cause}", name.escape_debug()));
            let name = all.iter().find(|known| known.eq_ignore_ascii_case(name));
            let name =
                name.ok_or_else(|| refusal(format!("is of no figure here; the figures are {}", all.join(", "))))?;
            if !(0.0..f64::INFINITY).contains(most) {
                return Err(refusal(format!("cannot be {most}; it must be 0 or more")));
            }
            self.tolerance.retain(|(earlier, _)| earlier != name);
            self.tolerance.push((name.clone(), *most));
        }
        self.figures = if self.tolerance.iter().all(|(name, _)| plain.contains(name)) {
            plain
        } else {
            (self.extra, self.base) = (extra_figure(&fuller).is_some(), fuller);
            all
        };
        Ok(())
    }

    fn figure_names(&self, design: &Design, with_extra: bool) -> Result<Vec<String>> {
        let left_out = extra_figure(design).filter(|_| !with_extra);
        let host = self.book.open(design, false)?;
        let workload = host.workload()?;
        Ok(workload.figure_names().into_iter().filter(|&name| Some(name) != left_out).map(str::to_owned).collect())
    }

    fn sweeps(&self, key: &str) -> bool {
        self.axes.iter().any(|axis| axis.key == key)
    }

    /// Each point's values, in the order of the axes, and its design.
    pub fn points(&self) -> Vec<(Vec<String>, Result<Design>)> {
        let point = |values: Vec<String>| {
            let pairs = self.axes.iter().map(|axis| &axis.key).zip(&values).collect_vec();
            let design = with(self.base.settings().clone(), &pairs).and_then(Settings::design).map_err(Error::from);
            let design = design.and_then(|it| if self.pinned { Ok(it) } else { with_channels(&it, 1) });
            (values, design)
        };
        self.axes.iter().map(|axis| axis.values.clone()).multi_cartesian_product().map(point).collect()
    }

    /// The fewest and the most channels that a point may have.
    pub fn channels(&self, design: &Design) -> [u32; 2] {
        match most_channels(design) {
            Some(_) if self.pinned => [design.settings().get(CHANNELS); 2],
            // Its other keys may allow fewer than the key's own range does.
            most => [1, (2..=most.unwrap_or(1)).rfind(|&count| with_channels(design, count).is_ok()).unwrap_or(1)],
        }
    }

    /// Whether points differ in their model, so that only the converged value can judge between them.
    pub fn sweeps_model(&self) -> bool {
        self.survey.model_keys.iter().any(|key| self.sweeps(key))
    }

    /// `design` with the switch for its optional figures on.
    fn fuller(&self, design: &Design) -> Result<Design> {
        let switch = self.survey.optional.map(|key| (key, "on"));
        Ok(with(design.settings().clone(), switch.as_slice())?.design()?)
    }

    /// `design` as it is studied, and then with its optional figures if it has any more.
    fn setups(&self, design: &Design) -> Vec<(Design, bool, usize)> {
        let extra = extra_figure(design).is_some();
        let fuller = self.fuller(design).ok().filter(|it| (it.to_toml(), extra) != (design.to_toml(), self.extra));
        let sampled = fuller.map(|fuller| (fuller, extra, self.survey.sampled_rows));
        [(design.clone(), self.extra, usize::MAX)].into_iter().chain(sampled).collect()
    }

    /// The textbook's view of `design`: every format is binary64, and structure does not differ between points. For
    /// the converged value the model does not differ either, and is the finest swept, which refuses the fewest rows.
    fn reference(&self, design: &Design, extra: bool, converged: bool, rows: usize) -> Result<Reference> {
        let finest = |key: &str| {
            let axis = self.axes.iter().find(|axis| axis.key == key && self.survey.model_keys.contains(&key))?;
            axis.values.iter().max_by_key(|value| value.parse::<u32>().ok()).filter(|_| converged)
        };
        let pairs = design.settings().iter().map(|(key, value)| match finest(key.name) {
            Some(finest) => (key.name, finest.as_str()),
            None if key.structural => (key.name, self.base.settings().text(key.name)),
            None if key.name != "name" && value.parse::<Format>().is_ok() => (key.name, "f64"),
            None => (key.name, value),
        });
        let design = with(design.settings().clone(), &pairs.collect_vec())?.design()?;
        Ok(Reference { setup: Setup { design: (&design).into(), extra }, converged, rows })
    }

    /// The tasks that measure a point.
    pub fn tasks(&self, design: &Design) -> Result<Tasks> {
        let setups = self.setups(design);
        let compare = |converged: bool| {
            let tasks = setups.iter().map(|(design, extra, rows)| {
                let reference = self.reference(design, *extra, converged, *rows)?;
                Ok(Task::Compare { setup: Setup { design: design.into(), extra: *extra }, textbook: false, reference })
            });
            tasks.collect::<Result<Vec<_>>>()
        };
        let mut model = Vec::new();
        if let Some((design, extra, _)) = setups.last().filter(|_| !self.survey.model_keys.is_empty()) {
            let rows = self.survey.sampled_rows.div_ceil(MODEL_THINNING);
            let setup = self.reference(design, *extra, false, rows)?.setup;
            model.push(Task::Compare { setup, textbook: true, reference: self.reference(design, *extra, true, rows)? });
        }
        let total = if self.sweeps_model() { compare(true)? } else { Vec::new() };
        let pace = Task::Pace(Setup { design: (&with_channels(design, 1)?).into(), extra: self.extra });
        Ok(Tasks { rounding: compare(false)?, model, total, pace })
    }

    /// The task whose rows show which of the workload's cannot be computed at all.
    pub fn yardstick(&self) -> Result<Task> {
        self.reference(&self.base, self.extra, self.sweeps_model(), usize::MAX).map(Task::Reference)
    }
}

/// The tasks of one point. In each list of comparisons, a later one only adds figures.
pub(crate) struct Tasks {
    pub rounding: Vec<Task>,
    pub model: Vec<Task>,
    pub total: Vec<Task>,
    pub pace: Task,
}

impl Tasks {
    pub fn all(&self) -> impl Iterator<Item = &Task> {
        itertools::chain!(&self.model, &self.rounding, &self.total, [&self.pace])
    }
}

fn with(
    settings: Settings,
    pairs: &[(impl AsRef<str>, impl AsRef<str>)],
) -> std::result::Result<Settings, DesignError> {
    pairs.iter().try_fold(settings, |settings, (key, value)| settings.with(key.as_ref(), value.as_ref()))
}

/// `axis` with each value once, as designs spell it.
fn admitted(axis: &Axis, settings: &Settings) -> Result<Axis> {
    let spelt = |value| Ok(settings.clone().with(&axis.key, value)?.text(&axis.key).to_owned());
    let values: Vec<String> = axis.values.iter().map(spelt).collect::<Result<_>>()?;
    Ok(Axis { key: axis.key.clone(), values: values.into_iter().unique().collect() })
}

#[test]
fn channels_stop_where_the_design_refuses_more() {
    let mut study = Study::load("crr".as_ref()).unwrap();
    study.set("lanes", 32);
    let sweep = Sweep::new(&study).unwrap();
    assert_eq!(sweep.channels(&sweep.base), [1, 256]);
}

//! The `INPUT` argument, the other tables that drivers take, and how to read them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command, FromArgMatches, value_parser};
use itertools::Itertools;
use quantrtl_emu::host::table::{Conventions, Date, DateOrder, DecimalMark, Source};
use quantrtl_emu::host::{DRIVERS, FileOption, Inputs};

const TABLES: &str = "Tables";

#[derive(clap::Args)]
pub struct Tables {
    /// A CSV, TSV or .xlsx table, or - for standard input [default: the built-in example]
    #[arg(index = 2)]
    pub input: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    files: Files,
}

// What a table cannot say for itself. A doc comment here would become the help of each command that has these flags.
#[derive(clap::Args)]
pub struct Reading {
    /// The day from which expiry dates are counted
    #[arg(long, value_name = "YYYY-MM-DD", help_heading = TABLES)]
    today: Option<Date>,
    /// How to read a date like 03/04/2027
    #[arg(long, value_name = "dmy|mdy", help_heading = TABLES)]
    dates: Option<DateOrder>,
    /// How to read a number like 1,234 [default: as the table's other numbers show]
    #[arg(long, value_name = "point|comma", help_heading = TABLES)]
    decimal: Option<DecimalMark>,
}

impl Reading {
    pub fn conventions(&self) -> Conventions {
        Conventions { today: self.today, dates: self.dates, decimal: self.decimal }
    }
}

impl Tables {
    pub fn inputs(&self) -> Inputs {
        Inputs {
            main: self.input.clone().map(Source::from),
            side: self.files.side.iter().map(|(&name, path)| (name, path.clone().into())).collect(),
            extra: self.files.extra.is_some(),
            conventions: self.reading.conventions(),
        }
    }

    /// The files that are read.
    pub fn read(&self) -> impl Iterator<Item = &PathBuf> {
        self.input.iter().chain(self.files.side.values())
    }

    /// Where a driver's second table goes.
    pub fn written(&self) -> &Option<PathBuf> {
        &self.files.extra
    }

    /// Hides the flag of a second table, for a command that writes none.
    pub fn without_outputs(argument: Arg) -> Arg {
        let is_output = file_options().any(|(name, _, is_read)| argument.get_id() == name && !is_read);
        if is_output { argument.hide(true) } else { argument }
    }
}

/// The files that drivers take besides the main table.
#[derive(Default)]
struct Files {
    side: BTreeMap<&'static str, PathBuf>,
    extra: Option<PathBuf>,
}

/// Each file option's name, its help, and whether it is read.
fn file_options() -> impl Iterator<Item = (&'static str, &'static str, bool)> {
    let options = DRIVERS.iter().flat_map(|driver| driver.files).map(|file| match *file {
        FileOption::Input { name, help } => (name, help, true),
        FileOption::Output { name, help, .. } => (name, help, false),
    });
    options.unique_by(|&(name, ..)| name)
}

impl clap::Args for Files {
    fn augment_args(command: Command) -> Command {
        command.args(file_options().map(|(name, help, _)| {
            Arg::new(name)
                .long(name)
                .help(help)
                .value_name("FILE")
                .value_parser(value_parser!(PathBuf))
                .help_heading(TABLES)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Files {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let mut files = Self::default();
        files.update_from_arg_matches(matches).map(|()| files)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> std::result::Result<(), clap::Error> {
        for (name, _, is_read) in file_options() {
            match matches.get_one::<PathBuf>(name).cloned() {
                Some(path) if is_read => self.side.extend([(name, path)]),
                Some(path) => self.extra = Some(path),
                None => {}
            }
        }
        Ok(())
    }
}

//! `quantrtl gen`.

use std::path::{Path, PathBuf};

use quantrtl_emu::host;
use quantrtl_gen::lang::{self, Backend};
use quantrtl_gen::package::Package;

use crate::console::{progress, quoted, say, say_kept};
use crate::design::DesignArgs;
use crate::{Ending, Result};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    design: DesignArgs,
    /// The package's folder [default: out/<name>, or out/<name>-<target> for a library]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// What to generate
    #[arg(long, value_enum, default_value_t = Target::Verilog)]
    target: Target,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// Hardware
    Verilog,
    /// A library for the processor, from a .kernel
    C,
    /// A library for an OpenCL device, from a .kernel
    Opencl,
}

pub fn execute(args: Args) -> Result<Ending> {
    let design = args.design.load()?;
    let name = design.name();
    let (backend, ending) = match args.target {
        Target::Verilog => (None, ""),
        Target::C => (Some(Backend::C), "-c"),
        Target::Opencl => (Some(Backend::OpenCl), "-opencl"),
    };
    let dir = args.output.unwrap_or_else(|| Path::new("out").join(format!("{name}{ending}")));
    let spinner = progress(format!("generating {name}"), None);
    let package = match backend {
        Some(backend) => lang::library(&design, backend)?,
        None => host::package(&design)?,
    };
    let edited = package.write(&dir)?;
    drop(spinner);

    say_kept(&edited);
    let (folder, file) = (quoted(dir.display()), |name| quoted(dir.join(name).display()));
    if backend.is_some() {
        say(format_args!("wrote {}, with the header {name}.h. `make -C {folder}` builds lib{name}.so", dir.display()));
        return Ok(Ending::AllGood);
    }
    let us = quoted(std::env::args_os().next().unwrap_or_default().display());
    let steps = [
        ("read the ports and timing", format!("less {}", file("datasheet.md"))),
        ("compute an example", format!("{us} run {}", file("design.toml"))),
        ("run the testbench", format!("(cd {folder} && {})", Package::testbench_command(name))),
        ("check it on every engine", format!("{us} verify {folder}")),
        ("count its area", format!("{us} synth {}", file("design.toml"))),
    ];
    say(format_args!("wrote {}, with the top module `{name}` in rtl/. Next:", dir.display()));
    steps.iter().for_each(|(what, command)| say(format_args!("  {what:27}{command}")));
    Ok(Ending::AllGood)
}

//! Compiles Verilator's C++ into a program.
//!
//! Verilator's makefiles rebuild its runtime for every model and cannot take a path with a space. Here the runtime and
//! a precompiled header are built once, and kept in the cache.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, iter, thread};

use itertools::Itertools;

use super::Effort;
use crate::cache::Cache;
use crate::error::At;
use crate::{Result, Tool};

const COMPILER_FLAGS: &str = "-std=gnu++17 -w -pipe -faligned-new -fcf-protection=none -fno-pie";

/// Bytes of C++ that one compiler takes on. Fewer, larger jobs parse the headers less often.
const JOB_BYTES: u64 = 4 << 20;

/// The C++ compiler, set up for Verilator's output.
pub(super) struct Compiler {
    effort: Effort,
    /// The tools' versions and our flags.
    pub key: String,
}

impl Compiler {
    pub fn new(effort: Effort) -> Result<Self> {
        // This spells out what `-march=native` means here, since machines may share a cache.
        let cpu = match effort {
            Effort::Quick => String::new(),
            Effort::Best => Tool::Cxx.run(&env::temp_dir(), ["-march=native", "-Q", "--help=target"])?,
        };
        let flags = effort.compiler_flags();
        Ok(Self { effort, key: format!("{} {COMPILER_FLAGS} {flags} {cpu}", Self::versions()?) })
    }

    fn versions() -> Result<String> {
        Ok(Tool::Verilator.version()? + &Tool::Cxx.version()?)
    }

    /// Compiles every `.cpp` in `dir` and links them as `program`.
    pub fn build(&self, dir: &Path, wave: bool, program: &Path) -> Result<()> {
        let include = PathBuf::from(Tool::Verilator.run(dir, ["--getenv", "VERILATOR_ROOT"])?.trim()).join("include");
        let compile = |dir: &Path, flags: &str, paths: &[&Path]| {
            let flags = COMPILER_FLAGS.split_whitespace().chain(flags.split_whitespace()).map(OsString::from);
            let folders = ["-I".into(), include.clone().into(), "-I".into(), include.join("vltstd").into()];
            Tool::Cxx.run(dir, flags.chain(paths.iter().map(OsString::from)).chain::<[OsString; 4]>(folders)).map(drop)
        };
        let cache = Cache::open()?;
        let runtime = |names: &[&str]| {
            let source = includes(names);
            let entry = cache.entry("verilator-runtime", [&*Self::versions()?, COMPILER_FLAGS, &source], |dir| {
                fs::write(dir.join("runtime.cpp"), &source).at(dir)?;
                compile(dir, "-O1 -c runtime.cpp", &[])
            });
            entry.map(|entry| entry.join("runtime.o"))
        };
        let with_header = |flags| {
            let header = cache.entry("verilator-header", [&*self.key, flags], |dir| {
                fs::write(dir.join("common.h"), includes(&["verilated.h", "verilated_dpi.h"])).at(dir)?;
                compile(dir, &format!("{flags} common.h"), &[])
            });
            header.map(|header| (flags, header))
        };
        let runs_once = |name: &str| self.effort == Effort::Best && runs_once(name);
        let flags = |job: &[String]| if runs_once(&job[0]) { "-O0" } else { self.effort.compiler_flags() };

        let jobs = jobs(dir, runs_once)?;
        share_out(jobs.len(), |job| {
            fs::write(dir.join(format!("job{job}.cc")), includes(&jobs[job])).at(dir)?;
            let (flags, header) = with_header(flags(&jobs[job]))?;
            let flags = format!("{flags} -DVM_TRACE={} -c job{job}.cc -include", u8::from(wave));
            compile(dir, &flags, &[&header.join("common.h")])
        })?;
        let mut inputs = (0..jobs.len()).map(|job| PathBuf::from(format!("job{job}.o"))).collect_vec();
        inputs.push(runtime(&["verilated.cpp", "verilated_threads.cpp"])?);
        if wave {
            inputs.push(runtime(&["verilated_vcd_c.cpp"])?);
        }
        compile(
            dir,
            "-no-pie -pthread -s -o",
            &[program].into_iter().chain(inputs.iter().map(|path| &**path)).collect_vec(),
        )
    }
}

/// Whether a file holds what Verilator runs only at power-up. That is much of a model, and not worth optimising.
fn runs_once(name: &str) -> bool {
    name.ends_with("__Slow.cpp") || name.contains("__Syms")
}

/// The names of the `.cpp` files in `dir`, in groups of about [`JOB_BYTES`] that are compiled alike.
fn jobs(dir: &Path, runs_once: impl Fn(&str) -> bool) -> Result<Vec<Vec<String>>> {
    let (mut jobs, mut bytes): (Vec<Vec<String>>, _) = (Vec::new(), 0);
    let entries: Vec<_> = fs::read_dir(dir).and_then(Iterator::collect).at(dir)?;
    let names = entries.iter().map(|entry| entry.file_name().to_string_lossy().into_owned());
    for name in names.filter(|name| name.ends_with(".cpp")).sorted_by_key(|name| (runs_once(name), name.clone())) {
        let size = fs::metadata(dir.join(&name)).at(dir)?.len();
        match jobs.last_mut().filter(|job| bytes < JOB_BYTES && runs_once(&job[0]) == runs_once(&name)) {
            Some(job) => job.push(name),
            None => {
                jobs.push(vec![name]);
                bytes = 0;
            }
        }
        bytes += size;
    }
    Ok(jobs)
}

/// Does jobs `0..count` on plain threads. We hold a lock of the cache, and a rayon thread that waited here could pick
/// up a caller's task that wants the same lock.
fn share_out(count: usize, work: impl Fn(usize) -> Result<()> + Sync) -> Result<()> {
    let next = AtomicUsize::new(0);
    let worker = || {
        iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&job| job < count).try_for_each(&work)
    };
    thread::scope(|scope| {
        let workers = (0..rayon::current_num_threads().min(count)).map(|_| scope.spawn(worker)).collect_vec();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a job does not panic"))
    })
}

fn includes(names: &[impl AsRef<str>]) -> String {
    names.iter().map(|name| format!("#include \"{}\"\n", name.as_ref())).collect()
}

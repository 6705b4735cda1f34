//! The check of a network front end. The other checks take the kernel within it.

use quantrtl_emu::host::{Cases, Engine};
use quantrtl_emu::net::Cable;
use quantrtl_gen::net::Card;

use super::{Options, Subject, Verdict, VerifyError};
use crate::{EngineKind, Error, Rtl, VerilatedCard};

/// Sends the first `few` cases through the front end in `cycles`, and the same frames through it in Verilator. What
/// it finds is added to `kernel`, the verdict on the kernel's cycles.
pub(super) fn same_frames(
    kernel: Verdict,
    subject: &Subject,
    options: &Options,
    (cases, expected): (&dyn Cases, &[String]),
    few: usize,
) -> Result<Verdict, VerifyError> {
    let design = &subject.design;
    let (Verdict::Passed(passed), true) = (&kernel, Card::is_asked_for(design)) else { return Ok(kernel) };
    let (card, picks) = (Card::build(design)?, (0..few.min(cases.count())).collect::<Vec<_>>());
    let (results, recording) = match Cable::record(design, &card, |link| cases.results(&picks, Engine::Link(link))) {
        Ok(recorded) => recorded,
        Err(error) => return Ok(Verdict::Failed(format!("through the front end: {error}"))),
    };
    if let Some(case) = picks.iter().find(|&&case| results[case] != expected[case]) {
        return Ok(Verdict::Failed(format!("case {case} gives other bits through the front end than on values")));
    }
    if !options.engines.contains(&EngineKind::Verilator) {
        return Ok(Verdict::Passed(format!("{passed}; {} through the front end on cycles", picks.len())));
    }
    let rtl = Rtl { top: design.name().to_owned(), ..subject.verilog(&card.top) };
    Ok(match VerilatedCard::new(&rtl, &card).map(|mut verilated| verilated.first_difference(&recording)) {
        Ok(Ok(None)) => {
            Verdict::Passed(format!("{passed}; {} through the front end on cycles, verilator", picks.len()))
        }
        Ok(Ok(Some(cycle))) => {
            Verdict::Failed(format!("cycles and verilator differ on tx_axis, on the MAC's cycle {cycle}"))
        }
        Ok(Err(error)) => Verdict::Failed(error.to_string()),
        Err(error @ Error::Failed { .. }) => Verdict::Failed(error.to_string()),
        Err(error) => return Err(error.into()),
    })
}

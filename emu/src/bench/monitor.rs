//! The handshake rules, and the one monitor that checks them.

use std::time::Duration;

use super::{Error, Script, Trace};

/// What a design promises at its ports. A beat moves on a clock edge out of reset with `tvalid` and `tready` high.
/// Reset is synchronous, so nothing is asked of the first cycle of a reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the rule's text")]
pub enum Rule {
    #[error("after the first clock of a reset, tvalid and tready are never X")]
    ControlIsKnown = 1,
    #[error("data is never X while it is valid")]
    DataIsKnown,
    #[error("s_axis_tready is low during a reset")]
    NotReadyInReset,
    #[error("m_axis_tvalid is low during a reset and on the cycle after it")]
    NotValidInReset,
    #[error("once m_axis_tvalid is high, it stays high until the beat moves")]
    ValidHolds,
    #[error("data holds still until the beat moves")]
    DataHolds,
    #[error("no reply comes that is not owed")]
    NoExtraReply,
    #[error("every beat is taken and every reply comes, without waiting for m_axis_tready")]
    NoHang,
}

/// The handshake just before a clock edge. A wire that is X reads as low.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wires {
    /// `aresetn` is low.
    pub reset: bool,
    /// `s_axis_tvalid`.
    pub in_valid: bool,
    /// `s_axis_tready`.
    pub in_ready: bool,
    /// `m_axis_tvalid`.
    pub out_valid: bool,
    /// `m_axis_tready`.
    pub out_ready: bool,
    /// `s_axis_tready` or `m_axis_tvalid` is X.
    pub control_unknown: bool,
    /// A bit of the reply is X.
    pub data_unknown: bool,
}

/// Watches a script being played, and builds its [`Trace`].
pub struct Monitor<'a> {
    script: &'a Script,
    cycle: u64,
    /// How many rounds have begun.
    begun: usize,
    before: Wires,
    /// The reply that was last on offer.
    offered: Vec<u64>,
    trace: Trace,
}

impl<'a> Monitor<'a> {
    pub(super) fn new(script: &'a Script, reply_width: usize) -> Self {
        Self { script, cycle: 0, begun: 0, before: Wires::default(), offered: vec![], trace: Trace::new(reply_width) }
    }

    /// The number of the next cycle.
    pub fn cycle(&self) -> u64 {
        self.cycle
    }

    /// Checks and records the next cycle. `reply` is read only if `wires.out_valid`.
    #[inline(always)]
    pub fn see(&mut self, mut wires: Wires, reply: &[u64]) -> Result<(), Error> {
        if wires.reset && !self.before.reset {
            self.end_round()?;
            self.begun += 1;
            wires = Wires { reset: true, ..Wires::default() };
        } else if let Some(rule) = self.broken_rule(wires, reply) {
            return Err(Error::Broken { cycle: self.cycle, rule });
        }
        let trace = &mut self.trace;
        if wires.in_valid && wires.in_ready {
            trace.taken.push(self.cycle);
        }
        if wires.out_valid && wires.out_ready {
            trace.given.push(self.cycle);
            trace.replies.push_words(reply);
        } else if wires.out_valid {
            reply.clone_into(&mut self.offered);
        }
        if wires != self.before {
            trace.changes.push((self.cycle, wires));
        }
        (self.before, self.cycle) = (wires, self.cycle + 1);
        Ok(())
    }

    #[inline]
    fn broken_rule(&self, now: Wires, reply: &[u64]) -> Option<Rule> {
        let waiting = self.before.out_valid && !self.before.out_ready;
        let checks = [
            (Rule::ControlIsKnown, now.control_unknown),
            (Rule::DataIsKnown, now.out_valid && now.data_unknown),
            (Rule::NotReadyInReset, now.reset && now.in_ready),
            (Rule::NotValidInReset, self.before.reset && now.out_valid),
            (Rule::ValidHolds, waiting && !now.out_valid),
            (Rule::DataHolds, waiting && reply != self.offered),
            (
                Rule::NoExtraReply,
                now.out_valid && self.trace.given.len() as u64 == self.script.rounds[self.begun - 1].replies,
            ),
        ];
        checks.into_iter().find_map(|(rule, broken)| broken.then_some(rule))
    }

    /// Checks that the round so far is complete, and files it away.
    fn end_round(&mut self) -> Result<(), Error> {
        self.check_complete()?;
        let Trace { taken, given, replies, earlier, .. } = &mut self.trace;
        earlier.0.append(replies);
        earlier.1.append(given);
        taken.clear();
        Ok(())
    }

    fn check_complete(&self) -> Result<(), Error> {
        let round = self.script.rounds[..self.begun].last().filter(|round| round.cut.is_none());
        let Trace { taken, given, .. } = &self.trace;
        if round.is_some_and(|round| taken.len() < round.beats.len() || (given.len() as u64) < round.replies) {
            return Err(Error::Broken { cycle: self.cycle, rule: Rule::NoHang });
        }
        Ok(())
    }

    pub(super) fn finish(self, time: Duration) -> Result<Trace, Error> {
        self.check_complete()?;
        if self.begun < self.script.rounds.len() {
            return Err(Error::Broken { cycle: self.cycle, rule: Rule::NoHang });
        }
        Ok(Trace { seconds: time.as_secs_f64(), ..self.trace })
    }
}

#[cfg(test)]
mod tests {
    use bitvec::prelude::*;

    use super::*;

    /// Watches one beat in and one out. A word is a cycle: `!` reset, `v` and `r` the input's valid and ready, `V` and
    /// `R` the output's, `x` and `X` unknown control and data, and `1` for other data.
    fn watch(cycles: &str) -> Result<Trace, Error> {
        let script = Script::new([bitvec![u64, Lsb0; 0; 8]].into_iter().collect(), 1);
        let mut monitor = Monitor::new(&script, 8);
        for word in cycles.split(' ') {
            let [reset, in_valid, in_ready, out_valid, out_ready, control_unknown, data_unknown, data] =
                ['!', 'v', 'r', 'V', 'R', 'x', 'X', '1'].map(|mark| word.contains(mark));
            let wires = Wires { reset, in_valid, in_ready, out_valid, out_ready, control_unknown, data_unknown };
            monitor.see(wires, &[data.into()])?;
        }
        monitor.finish(Duration::ZERO)
    }

    #[test]
    fn a_good_run_is_recorded() {
        let trace = watch("!xvrV !v v vr - V1 VR1 R").unwrap();
        assert_eq!((&trace.taken[..], &trace.given[..], trace.cycles()), (&[3][..], &[6][..], 4));
        assert_eq!(trace.replies.words().collect::<Vec<_>>(), [[1]]);
    }

    #[test]
    fn each_rule_catches_its_fault() {
        let faults = [
            ("! x", 1, Rule::ControlIsKnown),
            ("! vr VX", 2, Rule::DataIsKnown),
            ("! !vr", 1, Rule::NotReadyInReset),
            ("! V", 1, Rule::NotValidInReset),
            ("! vr V R", 3, Rule::ValidHolds),
            ("! vr V VR1", 3, Rule::DataHolds),
            ("! vr VR V", 3, Rule::NoExtraReply),
            ("! vr R R", 4, Rule::NoHang),
            ("! v vVR v", 4, Rule::NoHang),
        ];
        for (cycles, at, broken) in faults {
            let error = watch(cycles).unwrap_err();
            assert!(
                matches!(error, Error::Broken { cycle, rule } if (cycle, rule) == (at, broken)),
                "{cycles}: {error}"
            );
        }
    }

    #[test]
    fn traces_part_at_the_first_difference() {
        let first = watch("! vr R VR -").unwrap();
        let against = |cycles| first.first_difference(&watch(cycles).unwrap()).map(|found| found.to_string());
        assert_eq!(against("!x vr R VR -"), None);
        assert_eq!(against("! vr R VR1 -").unwrap(), "m_axis_tdata differs on cycle 3");
        assert_eq!(against("! vr R R VR1").unwrap(), "m_axis_tvalid differs on cycle 3");
        assert_eq!(against("! vr Rr VR -").unwrap(), "s_axis_tready differs on cycle 2");
    }
}

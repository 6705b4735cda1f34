//! The `cycles` engine on the bench. It moves the same wires on the same cycles as the player in Verilog.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufWriter};
use std::sync::Arc;
use std::time::{Duration, Instant};

use quantrtl_gen::netlist::Module;

use super::beats::{set_at, word_at};
use super::{Beats, Error, Monitor, Ports, Protocol, Round, Script, Simulator, Wires};
use crate::cycles::{Circuit, Input, Options, Signal, UnknownName};

/// A netlist in the `cycles` engine. Every register and memory starts as junk.
pub struct Cycles {
    pub(super) circuit: Circuit,
    ports: Ports,
    handshake: Handshake,
    /// Each port that carries part of a beat, with its lowest bit there.
    inputs: Vec<(Input, usize)>,
    outputs: Vec<(Signal, usize)>,
}

enum Handshake {
    Stream {
        resetn: Input,
        in_valid: Input,
        in_ready: Signal,
        out_valid: Signal,
        out_ready: Input,
    },
    /// The bench follows its own beats through the pipeline, and offers none on the cycle after a reset.
    Fixed {
        reset: Option<Input>,
        in_flight: VecDeque<bool>,
        awake: bool,
    },
}

impl Cycles {
    /// Prepares `top`, which must have these ports.
    pub fn new(top: &Arc<Module>, ports: Ports) -> Result<Self, UnknownName> {
        let mut circuit = Circuit::new(top, Options::default());
        let handshake = match ports.protocol {
            Protocol::Stream => Handshake::Stream {
                resetn: circuit.input("aresetn")?,
                in_valid: circuit.input("s_axis_tvalid")?,
                in_ready: circuit.signal("s_axis_tready")?,
                out_valid: circuit.signal("m_axis_tvalid")?,
                out_ready: circuit.input("m_axis_tready")?,
            },
            Protocol::Fixed { latency, reset } => Handshake::Fixed {
                reset: reset.then(|| circuit.input(Module::RESET)).transpose()?,
                in_flight: vec![false; latency as usize].into(),
                awake: false,
            },
        };
        let inputs = ports.request.fields().iter().map(|port| Ok((circuit.input(&port.name)?, port.low as usize)));
        let inputs = inputs.collect::<Result<_, _>>()?;
        let outputs = ports.reply.fields().iter().map(|port| Ok((circuit.signal(&port.name)?, port.low as usize)));
        Ok(Self { outputs: outputs.collect::<Result<_, _>>()?, inputs, circuit, ports, handshake })
    }

    fn play_round(&mut self, script: &Script, round: &Round, monitor: &mut Monitor<'_>) -> Result<(), Error> {
        let mut beats = round.beats.words();
        let (mut offered, mut waiting, mut given, mut quiet) = (None, false, 0, 0);
        let mut reply = vec![0; Beats::stride(self.ports.reply_width())];
        let stalls = self.ports.protocol == Protocol::Stream;

        for cycle in 0..script.longest(round) {
            let reset = cycle < script.reset_length();
            if offered.is_none() && if reset { script.valid_in_reset } else { !script.idle.at(cycle) } {
                offered = beats.next().inspect(|beat| self.drive(beat, 0));
            }
            let out_ready = !stalls || !script.stall.at(cycle) && (!script.ready_waits || waiting);
            let wires = self.shake_hands(Wires { reset, in_valid: offered.is_some(), out_ready, ..Wires::default() });
            if wires.out_valid {
                self.read(&mut reply);
            }
            monitor.see(wires, &reply)?;
            self.circuit.step();
            if reset {
                continue;
            }

            let (took, gave) = (offered.take_if(|_| wires.in_ready), wires.out_valid && out_ready);
            if let Some(beat) = took.filter(|_| beats.len() == 0 || script.idle.at(cycle + 1)) {
                self.drive(beat, u64::MAX);
            }
            waiting = wires.out_valid && !out_ready;
            given += u64::from(gave);
            quiet = if took.is_some() || gave { 0 } else { quiet + 1 };
            let done = beats.len() == 0 && offered.is_none() && given == round.replies;
            if quiet > if done { script.linger } else { script.patience } {
                break;
            }
        }
        Ok(())
    }

    /// Drives our side of the handshake.
    #[inline(always)]
    pub(super) fn offer(&mut self, ours: Wires) {
        match self.handshake {
            Handshake::Stream { resetn, in_valid, out_ready, .. } => {
                self.circuit.set(resetn, (!ours.reset).into());
                self.circuit.set(in_valid, ours.in_valid.into());
                self.circuit.set(out_ready, ours.out_ready.into());
            }
            Handshake::Fixed { reset, .. } => reset.into_iter().for_each(|it| self.circuit.set(it, ours.reset.into())),
        }
    }

    /// Drives our side of the handshake for the rest of the cycle, and fills in the design's.
    #[inline(always)]
    pub(super) fn shake_hands(&mut self, ours: Wires) -> Wires {
        self.offer(ours);
        let circuit = &mut self.circuit;
        match &mut self.handshake {
            &mut Handshake::Stream { in_ready, out_valid, .. } => {
                Wires { in_ready: circuit.get(in_ready) == 1, out_valid: circuit.get(out_valid) == 1, ..ours }
            }
            Handshake::Fixed { in_flight, awake, .. } => {
                let in_ready = std::mem::replace(awake, !ours.reset) && !ours.reset;
                in_flight.push_back(ours.in_valid && in_ready);
                let out_valid = in_flight.pop_front() == Some(true);
                if ours.reset {
                    in_flight.make_contiguous().fill(false);
                }
                Wires { in_ready, out_valid, ..ours }
            }
        }
    }

    /// Puts a beat on the input ports, with the bits of `flip` inverted in each word.
    pub(super) fn drive(&mut self, beat: &[u64], flip: u64) {
        for &(input, low) in &self.inputs {
            self.circuit.set_with(input, |index| word_at(beat, low + 64 * index) ^ flip);
        }
    }

    pub(super) fn read(&mut self, beat: &mut [u64]) {
        beat.fill(0);
        for &(output, low) in &self.outputs {
            for (index, &word) in self.circuit.words(output).iter().enumerate() {
                set_at(beat, low + 64 * index, word);
            }
        }
    }
}

impl Simulator for Cycles {
    fn ports(&self) -> &Ports {
        &self.ports
    }

    fn play(&mut self, script: &Script, monitor: &mut Monitor<'_>) -> Result<Duration, Error> {
        let wave_failed = |error: io::Error| {
            let path = script.wave.clone().unwrap_or_default();
            Error::Simulator(format!("{}: {error}", path.display()).into())
        };
        self.circuit.restart(Some(1));
        if let Some(path) = &script.wave {
            self.circuit.record(BufWriter::new(File::create(path).map_err(wave_failed)?));
        }
        let start = Instant::now();
        let played = script.rounds.iter().try_for_each(|round| self.play_round(script, round, monitor));
        self.circuit.finish_recording().map_err(wave_failed)?;
        played.map(|()| start.elapsed())
    }
}

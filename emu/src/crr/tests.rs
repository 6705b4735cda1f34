use quantrtl_gen::design::Kernel;
use quantrtl_gen::device::Target;
use quantrtl_gen::netlist::Library;
use quantrtl_golden::option::realistic_chain;

use super::*;
use crate::host::Simulated;

#[test]
fn the_chip_replies_with_the_bits_of_values() {
    for (steps, lanes, channels, greeks) in [(20, 4, 1, false), (20, 1, 1, false), (21, 3, 2, true)] {
        let crr = Crr { steps, lanes, channels, greeks, ..Crr::default() };
        let requests: Vec<_> =
            realistic_chain(1).take(20).map(|contract| Request { terms: *contract, steps }).collect();
        let hardware = Library::build(Target::default(), |library| crr.build(library)).unwrap();
        let mut link = Simulated::cycles(&hardware).unwrap();
        assert_eq!(over(&crr, &mut link, &requests).unwrap(), values(&crr, &requests));
    }
}

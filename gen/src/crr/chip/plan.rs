//! How channels are grouped: as many to a table unit, and as many table units to a set-up, as each can keep busy.

use super::pace::ordinary_cycles;
use super::shape::JOB_WORDS;
use crate::crr::Crr;
use crate::stream::home_die;

/// The most channels on one table's bus, and the most groups on one set-up's.
const WIDEST_BUS: u32 = 16;
const MOST_GROUPS: usize = 10;

/// No more lanes than this stay on one die.
const LANES_ON_ONE_DIE: u32 = 96;

/// The floor plan of an engine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    /// The groups that each set-up unit feeds, die by die.
    pub clusters: Vec<Vec<Group>>,
    /// Cycles between two trees through one set-up unit.
    pub interval: u32,
}

/// A table unit and the channels on its bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group {
    /// The die that it is on.
    pub die: u32,
    /// How many channels.
    pub channels: u32,
}

impl Plan {
    /// The plan for a device of `dies` dies.
    pub fn new(crr: &Crr, dies: u32) -> Self {
        let (&Crr { lanes, channels, .. }, [rollback, table]) = (crr, ordinary_cycles(crr));
        let in_group = (rollback / table).clamp(2, WIDEST_BUS);

        let used = if channels * lanes > LANES_ON_ONE_DIE { 0..dies } else { home_die(dies)..home_die(dies) + 1 };
        let on_dies = share(channels, used.len() as u32).zip(used).flat_map(|(channels, die)| {
            share(channels, channels.div_ceil(in_group)).map(move |channels| Group { die, channels })
        });
        let groups: Vec<Group> = on_dies.collect();
        let in_cluster = groups.len().div_ceil(groups.len().div_ceil(MOST_GROUPS));
        let clusters: Vec<Vec<Group>> = groups.chunks(in_cluster).map(<[_]>::to_vec).collect();
        let cycles_a_tree = rollback / channels.div_ceil(clusters.len() as u32);
        Self { clusters, interval: (cycles_a_tree * 15 / 16).clamp(JOB_WORDS + 1, 64) }
    }
}

/// `total` in `parts` that differ by at most one.
fn share(total: u32, parts: u32) -> impl Iterator<Item = u32> {
    (0..parts).map(move |part| total / parts + u32::from(part < total % parts))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_channel_is_placed_and_the_dies_are_even() {
        for (channels, lanes, steps) in itertools::iproduct!([1, 2, 3, 7, 62, 1024], [1, 4, 32], [1, 200, 4096]) {
            let plan = Plan::new(&Crr { channels, lanes, steps, ..Crr::default() }, 2);
            let on = |die| plan.clusters.iter().flatten().filter(|g| g.die == die).map(|g| g.channels).sum::<u32>();
            assert_eq!(on(0) + on(1), channels);
            assert!(plan.clusters.iter().all(|groups| !groups.is_empty() && groups.iter().all(|g| g.channels > 0)));
            assert!(channels * lanes <= LANES_ON_ONE_DIE || on(0).abs_diff(on(1)) <= 1, "{plan:?}");
        }
    }
}

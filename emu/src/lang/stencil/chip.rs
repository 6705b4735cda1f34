//! Grids on hardware: each is cut into boxes that fit the line buffers, and each box is a job.

use itertools::Itertools;
use quantrtl_gen::lang::SHORTEST_ROW;

use super::boxes::Cut;
use super::{Evolution, Stencil};
use crate::host::{Link, LinkError};
use crate::lang::beats::Jobs;

impl Stencil {
    /// Takes each grid's bit patterns, which have had `done` steps, through the chip's chain once more.
    pub(super) fn pass(
        &self,
        link: &mut dyn Link,
        grids: &mut [(&Evolution, Vec<u128>)],
        done: u32,
    ) -> Result<(), LinkError> {
        let (kernel, axes) = (&self.kernel, 3 - self.dimensions..);
        let (lanes, fields) = (kernel.lanes as usize, kernel.program.inputs.len());
        let row_beats =
            |columns: usize| columns.div_ceil(lanes).max(if self.dimensions > 1 { SHORTEST_ROW } else { 1 });

        let (mut jobs, mut sent) = (Jobs::new(kernel, link), Vec::new());
        for (index, (case, cells)) in grids.iter().enumerate().filter(|(_, (case, _))| case.steps > done) {
            let steps = (case.steps - done).min(kernel.chain) as usize;
            let cut = Cut::new(case.grid.shape(), kernel.largest_box, kernel.program.radius(), steps, self.periodic);
            for spans in cut.boxes() {
                let sizes @ [planes, rows, columns] = spans.map(|span| span.len());
                let (beats, mut data) = ([rows * row_beats(columns), row_beats(columns)], Vec::new());
                for (plane, row) in (0..planes).cartesian_product(0..rows) {
                    let start = cut.row_start(spans[0].source(plane), spans[1].source(row));
                    let places = (0..columns).map(|column| start + spans[2].source(column));
                    data.extend(places.flat_map(|place| cells[place..].iter().step_by(case.grid.size())));
                    data.resize(data.len().next_multiple_of(beats[1] * lanes * fields), 0);
                }
                jobs.add(&[&sizes[axes.clone()], &beats[axes.clone()], &[steps]].concat(), &data, planes * beats[0])?;
                sent.push((index, spans));
            }
        }

        let replies = jobs.finish()?;
        let mut replies = &replies[..];
        for (index, spans) in sent {
            let ((case, cells), row_length) = (&mut grids[index], row_beats(spans[2].len()) * lanes);
            let [_, rows, columns] = case.grid.shape();
            let all = replies.split_off(..spans[0].len() * spans[1].len() * row_length * fields);
            let all = all.ok_or("the hardware gave too few replies")?;
            for (plane, row, column) in itertools::iproduct!(spans[0].kept(), spans[1].kept(), spans[2].kept()) {
                let place = (spans[0].source(plane) * rows + spans[1].source(row)) * columns + spans[2].source(column);
                let new = &all[((plane * spans[1].len() + row) * row_length + column) * fields..];
                cells[place..].iter_mut().step_by(case.grid.size()).zip(new).for_each(|(cell, new)| *cell = *new);
            }
        }
        Ok(())
    }
}

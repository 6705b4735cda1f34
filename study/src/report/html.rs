//! `report.html`: one page with no script, which loads nothing.

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::table::{ABOUT, row};
use super::words::{evidence, headline, rows};
use super::{charts, maps};
use crate::Findings;
use crate::chart::{Chart, short};

/// The page lists at most this many skipped rows.
const SKIPPED_SHOWN: usize = 20;

pub(super) fn page(findings: &Findings) -> String {
    let Findings { design, workload, points, .. } = findings;
    let errors = findings.figures().into_iter().filter_map(|figure| charts::errors(findings, figure)).collect_vec();
    let hardware = [charts::area(findings), charts::roofline(findings)].into_iter().flatten().collect_vec();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { "Precision study of " (design) }
            style { (PreEscaped(include_str!("page.css"))) }
            body {
                div.faint { "Precision study of " (design) ": " (points.len()) " points on " (rows(workload.rows)) }
                h1 { (headline(findings)) }
                ul { @for sentence in evidence(findings) { li { (sentence) } } }
                (table(findings, findings.landmarks(findings.focus())))
                @if let Some(chart) = charts::front(findings) {
                    h2 #front { "The Pareto front" }
                    p { "Each point fills its share of the device with channels. The line joins those that no other \
                         beats in both speed and error." }
                    (svg(&chart))
                }
                @if !errors.is_empty() {
                    h2 #bits { "Error against fraction bits" }
                    p { "Each bit halves the rounding error. Once that is well below the model's own error, more bits \
                         buy nothing. Where a line stops falling, the chip and the textbook differ in method, not in bits." }
                    div.pair { @for chart in &errors { (svg(chart)) } }
                }
                (maps::formats(findings))
                @if !hardware.is_empty() {
                    h2 #area { "Area by resource, and what sets the limit" }
                    p { "The highest line of area decides how many channels fit. In the roofline, a level is the most \
                         that one kind of resource allows, and a slope is the most that a way in and out can carry." }
                    div.pair { @for chart in &hardware { (svg(chart)) } }
                }
                (maps::breakdown(findings))
                h2 #points { "Every point" }
                (table(findings, 0..points.len()))
                (problems(findings))
                (method(findings))
            }
        }
    };
    page.into_string()
}

fn svg(chart: &Chart) -> Markup {
    PreEscaped(chart.svg())
}

fn table(findings: &Findings, indices: impl IntoIterator<Item = usize>) -> Markup {
    html! {
        div.wide { table.points {
            thead { tr { @for (heading, _) in row(findings, 0, true) { th { (heading) } } } }
            @for index in indices {
                tr.recommended[findings.answer.recommended == Some(index)] {
                    @for (_, cell) in row(findings, index, true) { td { (cell) } }
                }
            }
        } }
    }
}

fn problems(findings: &Findings) -> Markup {
    let Findings { workload, points, .. } = findings;
    let failed = points.iter().filter_map(|point| Some((&point.label, point.problem.as_ref()?))).collect_vec();
    html! {
        @if !workload.remarks.is_empty() {
            h2 #remarks { "Remarks on the tables" }
            ul { @for remark in &workload.remarks { li { (remark) } } }
        }
        @if !failed.is_empty() {
            h2 #failures { "Points that failed" }
            @for (label, problem) in failed { pre { (label) ": " (problem) } }
        }
        @if !workload.skipped.is_empty() {
            h2 #skipped { (rows(workload.skipped.len())) " left out" }
            pre { @for (line, why) in workload.skipped.iter().take(SKIPPED_SHOWN) { "line " (line) ": " (why) "\n" } }
        }
    }
}

fn method(findings: &Findings) -> Markup {
    let card = findings.card;
    let missed = findings.points.iter().filter_map(|point| Some((&point.label, point.estimate_missed_by?)));
    let missed = missed.max_by(|a, b| a.1.total_cmp(&b.1));
    html! {
        h2 #method { "Method" }
        ul {
            li { "Every point has " (findings.keys.iter().map(|(key, value)| format!("{key} {value}")).join(", ")) "." }
            li { "Errors are absolute, and come from the bit-exact emulator. The model's error is measured on a sample \
                  of the rows, and so is any figure that the design computes only on request and no tolerance names." }
            @if findings.missing.is_none() {
                li {
                    "A design may take " (short(100.0 * card.budget)) "% of each resource. Areas are Yosys's counts, "
                    "or where marked " (ABOUT) " estimates from the netlist, fitted to a few syntheses."
                    @if let Some((label, share)) = missed {
                        " Of the estimates that were then synthesised, the furthest off was that of " (label) ", by "
                        (format!("{:.1}%.", 100.0 * share))
                    }
                }
                li {
                    "Speeds are projections: one channel's simulated cycles on a sample of the rows, times the "
                    "channels that fit, at the design's clock. They are capped by a host link of " (card.link_gb_s)
                    " GB/s each way, and by DDR of " (card.ddr_gb_s) " GB/s through which every byte passes."
                }
            }
        }
        @if let Some(file) = &findings.answer.design_file {
            details { summary { "The recommended design, as in design.toml" } pre { (file) } }
        }
    }
}

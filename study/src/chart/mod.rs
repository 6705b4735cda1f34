//! Charts as SVG, in one style.

mod scale;

use std::error::Error;

use itertools::Itertools;
use plotters::prelude::*;
use plotters::series::DashedLineSeries;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub use scale::{Axis, short};

const SIZE: (u32, u32) = (680, 390);
/// More pixels than an average letter of the legend takes.
const LETTER: u32 = 7;
const INK: RGBColor = RGBColor(0x24, 0x29, 0x2f);
const GRID: RGBColor = RGBColor(0xe6, 0xe9, 0xed);
/// Okabe and Ito's colours, which most colour-blind readers can tell apart.
const PALETTE: [RGBColor; 7] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0x6e, 0x77, 0x81),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Look {
    Line,
    Dashes,
    Dots,
    Rings,
}

/// Points that share a name, a look and a colour.
#[derive(Clone, Debug)]
pub struct Series {
    name: String,
    look: Look,
    colour: Option<usize>,
    /// An infinite coordinate stands for the edge of the chart.
    points: Vec<(f64, f64)>,
}

impl Series {
    fn new(look: Look, name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { name: name.into(), look, colour: None, points: points.into_iter().collect() }
    }

    /// The same in the colour that a chart gives its series of this index.
    pub fn like(self, index: usize) -> Self {
        Self { colour: Some(index), ..self }
    }

    /// Points joined in their order.
    pub fn line(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Look::Line, name, points)
    }

    /// The same in dashes.
    pub fn dashes(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Look::Dashes, name, points)
    }

    /// Filled marks.
    pub fn dots(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Look::Dots, name, points)
    }

    /// Hollow marks.
    pub fn rings(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(Look::Rings, name, points)
    }

    /// Dashes across the chart at the height `y`.
    pub fn level(name: impl Into<String>, y: f64) -> Self {
        Self::dashes(name, [(f64::NEG_INFINITY, y), (f64::INFINITY, y)])
    }

    /// Dashes up the chart at `x`.
    pub fn upright(name: impl Into<String>, x: f64) -> Self {
        Self::dashes(name, [(x, f64::NEG_INFINITY), (x, f64::INFINITY)])
    }
}

/// Series on a pair of axes, with a legend beside them.
#[derive(Clone, Debug)]
pub struct Chart {
    title: String,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
    notes: Vec<(String, (f64, f64))>,
}

impl Chart {
    /// A chart with nothing on it.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, series: Vec::new(), notes: Vec::new() }
    }

    /// Adds a series in the next colour. One with no point that the axes can show is left out.
    pub fn with(mut self, mut series: Series) -> Self {
        let shows = |axis: &Axis, value: f64| value.is_infinite() || axis.admits(value);
        series.points.retain(|&(x, y)| shows(&self.x, x) && shows(&self.y, y));
        self.series.push(series);
        self
    }

    /// Writes `text` under a point.
    pub fn note(mut self, text: impl Into<String>, at: (f64, f64)) -> Self {
        self.notes.extend((self.x.admits(at.0) && self.y.admits(at.1)).then(|| (text.into(), at)));
        self
    }

    /// An `<svg>` element, which is also a whole file.
    pub fn svg(&self) -> String {
        let mut text = String::new();
        self.draw(&mut text).expect("a String takes every write");
        text
    }

    fn draw(&self, text: &mut String) -> Result<(), Box<dyn Error>> {
        // The library takes a font's size to be its line's height.
        let font = |size: f64| ("sans-serif", 1.24 * size).into_font().color(&INK);
        let page = SVGBackend::with_string(text, SIZE).into_drawing_area();
        page.fill(&WHITE)?;
        page.draw_text(&self.title, &font(15.0), (14, 12))?;
        let longest = self.series.iter().map(|series| series.name.chars().count()).max().unwrap_or(0);
        let legend_width = 46 + LETTER * longest.clamp(12, 40) as u32;
        let (plot, legend) = page.margin(42, 6, 6, 0).split_horizontally(SIZE.0 - legend_width);

        let points = || self.series.iter().flat_map(|series| &series.points);
        let (x, y) = (self.x.around(points().map(|it| it.0)), self.y.around(points().map(|it| it.1)));
        let (across, up) = (x.range(), y.range());
        let mut chart = ChartBuilder::on(&plot).x_label_area_size(44).y_label_area_size(68).build_cartesian_2d(x, y)?;
        let tick = |value: &f64| short(*value);
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(&self.x.label).x_labels(9).x_label_formatter(&tick);
        mesh.y_desc(&self.y.label).y_labels(8).y_label_formatter(&tick);
        mesh.max_light_lines(0).bold_line_style(GRID).axis_style(PALETTE[6]).label_style(font(12.0)).draw()?;

        let shown = self.series.iter().enumerate().filter(|(_, series)| !series.points.is_empty());
        for ((index, series), row) in shown.zip(0..) {
            let colour = PALETTE[series.colour.unwrap_or(index) % PALETTE.len()];
            let within = |&(x, y): &(f64, f64)| (x.clamp(across.start, across.end), y.clamp(up.start, up.end));
            let pixels = series.points.iter().map(|point| chart.backend_coord(&within(point))).collect_vec();
            paint(&page, series.look, colour, pixels)?;
            let height = 10 + 22 * row;
            let is_marks = matches!(series.look, Look::Dots | Look::Rings);
            let sample = if is_marks { vec![(22, height)] } else { vec![(12, height), (32, height)] };
            paint(&legend, series.look, colour, sample)?;
            legend.draw_text(&series.name, &font(12.0).pos(Pos::new(HPos::Left, VPos::Center)), (40, height))?;
        }
        for (note, at) in &self.notes {
            let (x, y) = chart.backend_coord(at);
            page.draw_text(note, &font(12.0).pos(Pos::new(HPos::Center, VPos::Top)), (x, y + 12))?;
        }
        Ok(page.present()?)
    }
}

fn paint(
    area: &DrawingArea<SVGBackend, plotters::coord::Shift>,
    look: Look,
    colour: RGBColor,
    pixels: Vec<(i32, i32)>,
) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
    let stroke = colour.stroke_width(2);
    match look {
        Look::Line => area.draw(&PathElement::new(pixels, stroke)),
        Look::Dashes => DashedLineSeries::new(pixels, 6, 4, stroke).into_iter().try_for_each(|it| area.draw(&it)),
        Look::Dots => pixels.into_iter().try_for_each(|at| area.draw(&Circle::new(at, 5, colour.filled()))),
        Look::Rings => pixels.into_iter().try_for_each(|at| area.draw(&Circle::new(at, 3, colour))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_and_what_cannot_be_shown_is_left_out() {
        let chart = Chart::new("<script>", Axis::log("x"), Axis::linear("y"))
            .with(Series::dots("shown", [(1.0, 1.0), (0.0, 2.0), (3.0, f64::NAN)]))
            .with(Series::dots("hidden", [(-1.0, 1.0)]));
        let svg = chart.svg();
        assert!(svg.contains("&lt;script&gt;") && svg.contains("shown") && !svg.contains("hidden"), "{svg}");
        assert_eq!(svg.matches("<circle").count(), 2, "one point and its legend");
    }
}

//! Accuracy by epoch, as a picture.

use anyhow::Result;
use cipherlens_core::ucgan::{Card, paper};
use plotters::prelude::*;

use crate::chart::{self, FONT};

/// Okabe and Ito's, which most colour-blind readers can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

/// One line for each direction. A ring at the right edge is the paper's best figure.
pub fn svg(card: &Card) -> Result<String> {
    chart::svg((900, 380), |page| {
        let (plot, legend) = page.split_horizontally(670);
        let end = card.history.iter().map(|point| point.epoch).fold(1e-3, f64::max).min(1e9);
        let mut chart = ChartBuilder::on(&plot)
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(56)
            .build_cartesian_2d(0.0..end, 0.0..1.0)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style(FONT)
            .x_desc("Epoch")
            .y_desc("Share of letters right")
            .draw()?;

        for ((index, direction), colour) in
            card.directions.iter().enumerate().zip(COLOURS.iter().cycle())
        {
            let line = colour.stroke_width(2);
            let points = card
                .history
                .iter()
                .filter_map(|point| Some((point.epoch, *point.accuracies.get(index)?)));
            chart.draw_series([PathElement::new(Vec::from_iter(points), line)])?;
            let figure = paper::table_8(card.model, &direction.from, &direction.to);
            chart.draw_series(figure.map(|figure| Circle::new((end, figure), 5, line)))?;

            let y = 24 + 22 * index as i32;
            legend.draw(&PathElement::new([(0, y + 6), (20, y + 6)], line))?;
            legend.draw(&Text::new(
                format!("{} to {}", direction.from, direction.to),
                (28, y),
                FONT,
            ))?;
        }
        let y = 24 + 22 * card.directions.len() as i32;
        legend.draw(&Circle::new((10, y + 6), 5, BLACK.stroke_width(2)))?;
        legend.draw(&Text::new("the paper's Table 8", (28, y), FONT))?;
        Ok(())
    })
}

//! The table as a picture: for each row, a line from the paper's figure to ours.

use anyhow::Result;
use plotters::prelude::*;

use super::rows::Row;
use crate::chart::{self, Area, FONT, OURS};

const PAPER: RGBColor = RGBColor(213, 94, 0);

pub fn svg(rows: &[Row]) -> Result<String> {
    chart::svg((1000, 120 + 20 * rows.len() as u32), |page| {
        let page =
            page.titled("Cipherlens (blue dots) and the NeuralCPA paper (orange rings)", FONT)?;
        let (left, right) = page.split_horizontally(500);
        panel(&left, "Accuracy", rows, |row| [row.paper_accuracy, row.accuracy])?;
        panel(&right, "Success rate", rows, |row| [row.paper_success_rate, row.success_rate])
    })
}

fn panel(area: &Area, title: &str, rows: &[Row], figures: fn(&Row) -> [f64; 2]) -> Result<()> {
    // The first row is at the top, with an empty line beyond each end.
    let top = rows.len() as i32;
    let name =
        |&y: &i32| rows.get((top - y) as usize).map_or_else(String::new, |row| row.name.clone());
    let mut chart = ChartBuilder::on(area)
        .margin(12)
        .x_label_area_size(44)
        .y_label_area_size(110)
        .build_cartesian_2d(0.48..1.02, 0..top + 1)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.08))
        .label_style(FONT)
        .x_desc(title)
        .x_labels(6)
        .y_labels(rows.len() + 2)
        .y_label_formatter(&name)
        .draw()?;
    for (row, y) in rows.iter().zip((1..=top).rev()) {
        let [paper, ours] = figures(row).map(|x| (x, y));
        chart.draw_series([PathElement::new([paper, ours], BLACK.mix(0.4))])?;
        chart.draw_series([
            Circle::new(paper, 5, PAPER.stroke_width(2)),
            Circle::new(ours, 4, OURS.filled()),
        ])?;
    }
    Ok(())
}

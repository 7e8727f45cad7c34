//! The success rate by round count, with its spread over keys.

use anyhow::Result;
use plotters::prelude::*;

use super::Row;
use crate::chart::{self, FONT, OURS};

pub fn svg(rows: &[Row]) -> Result<String> {
    chart::svg((720, 420), |page| {
        // With no light lines, plotters never finishes laying out an axis of `usize`.
        let x = |row: &Row| row.rounds as f64;
        let (left, right) = (x(&rows[0]) - 1.0, x(&rows[rows.len() - 1]) + 1.0);
        let mut chart = ChartBuilder::on(page)
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(56)
            .build_cartesian_2d(left..right, 0.45..1.02)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style(FONT)
            .x_desc("Rounds")
            .y_desc("Success rate: mean and range over keys")
            .x_labels((rows.len() + 2).min(20))
            .x_label_formatter(&|rounds| format!("{rounds:.0}"))
            .y_labels(6)
            .draw()?;
        let means = Vec::from_iter(rows.iter().map(|row| (x(row), row.success_rate)));
        let chance = vec![(left, 0.5), (right, 0.5)];
        chart.draw_series([PathElement::new(chance, BLACK), PathElement::new(means, OURS)])?;
        chart.draw_series(rows.iter().map(|row| {
            let Row { success_rate_min: min, success_rate, success_rate_max: max, .. } = *row;
            ErrorBar::new_vertical(x(row), min, success_rate, max, OURS.filled(), 8)
        }))?;
        Ok(())
    })
}

//! The success rate by round count, with its spread over keys.

use anyhow::Result;
use plotters::prelude::*;

use super::Row;
use crate::neuralcpa::chart::{self, FONT, OURS};

pub fn svg(rows: &[Row]) -> Result<String> {
    chart::svg((720, 420), |page| {
        let (first, last) = (rows[0].rounds, rows[rows.len() - 1].rounds);
        let mut chart = ChartBuilder::on(page)
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(56)
            .build_cartesian_2d(first - 1..last + 1, 0.45..1.02)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style(FONT)
            .x_desc("Rounds")
            .y_desc("Success rate: mean and range over keys")
            .y_labels(6)
            .draw()?;
        let means = Vec::from_iter(rows.iter().map(|row| (row.rounds, row.success_rate)));
        let chance = vec![(first - 1, 0.5), (last + 1, 0.5)];
        chart.draw_series([PathElement::new(chance, BLACK), PathElement::new(means, OURS)])?;
        chart.draw_series(rows.iter().map(|row| {
            let Row { rounds, success_rate_min: min, success_rate, success_rate_max: max, .. } =
                *row;
            ErrorBar::new_vertical(rounds, min, success_rate, max, OURS.filled(), 8)
        }))?;
        Ok(())
    })
}

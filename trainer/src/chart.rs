//! What the plots share.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

pub const OURS: RGBColor = RGBColor(0, 114, 178);
pub const FONT: (&str, u32) = ("sans-serif", 15);

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub fn svg(size: (u32, u32), draw: impl FnOnce(&Area) -> Result<()>) -> Result<String> {
    let mut svg = String::new();
    let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    page.fill(&WHITE)?;
    draw(&page)?;
    page.present()?;
    drop(page);
    Ok(svg)
}

//! Small SVG charts. Each series or shade is one path, so a frame changes few nodes, and labels are
//! HTML, so that they keep their size when a chart stretches.

use std::fmt::Write;

use leptos::prelude::*;

/// A path on a plot that is one unit wide and high, with zero at the bottom.
#[derive(Clone, PartialEq)]
pub struct Series {
    class: &'static str,
    path: String,
}

impl Series {
    pub fn line(class: &'static str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut path = String::new();
        for (x, y) in points {
            let command = if path.is_empty() { 'M' } else { 'L' };
            _ = write!(
                path,
                "{command}{} {}",
                (x * 1000.0) as i32,
                (1000.0 - y.clamp(0.0, 1.0) * 1000.0) as i32
            );
        }
        Self { class, path }
    }

    pub fn bars(class: &'static str, heights: &[f64]) -> Self {
        let spaced = heights.iter().flat_map(|&height| [height, height, height, 0.0]);
        Self::histogram(class, &Vec::from_iter(spaced))
    }

    pub fn histogram(class: &'static str, heights: &[f64]) -> Self {
        let edge = |bin: usize| bin as f64 / heights.len() as f64;
        let tops =
            heights.iter().enumerate().flat_map(|(bin, &y)| [(edge(bin), y), (edge(bin + 1), y)]);
        Self::line(class, [(0.0, 0.0)].into_iter().chain(tops).chain([(1.0, 0.0)]))
    }
}

/// `y_labels` run from the top down, and `x_labels` from the left.
#[component]
pub fn Plot(
    description: &'static str,
    #[prop(into)] series: Signal<Vec<Series>>,
    #[prop(into)] x_labels: Signal<Vec<String>>,
    #[prop(into, default = Vec::new().into())] y_labels: Signal<Vec<String>>,
) -> impl IntoView {
    let path = |Series { class, path }| view! { <path class=class d=path /> };
    view! {
        <div class="plot" role="img" aria-label=description>
            <Axis class="y" labels=y_labels />
            <svg viewBox="0 0 1000 1000" preserveAspectRatio="none">
                <path class="grid" d="M0 0h1000M0 500h1000M0 1000h1000" />
                {move || series.get().into_iter().map(path).collect_view()}
            </svg>
            <Axis class="x" labels=x_labels />
        </div>
    }
}

#[component]
fn Axis(class: &'static str, labels: Signal<Vec<String>>) -> impl IntoView {
    let label = |label| view! { <span>{label}</span> };
    view! { <div class=format!("axis {class}")>{move || labels.get().into_iter().map(label).collect_view()}</div> }
}

/// `(class, name)` for each series.
#[component]
pub fn Legend(entries: &'static [(&'static str, &'static str)]) -> impl IntoView {
    let entry = |&(class, name)| view! { <li class=class>{name}</li> };
    view! { <ul class="legend">{entries.iter().map(entry).collect_view()}</ul> }
}

/// Unit squares at `(row, column)`.
pub fn cells(places: impl IntoIterator<Item = (usize, usize)>) -> String {
    let mut path = String::new();
    for (row, column) in places {
        _ = write!(path, "M{column} {row}h1v1h-1z");
    }
    path
}

/// Rows of values from 0 to 1. `marks` is a path from [`cells`], drawn over them.
#[component]
pub fn Heatmap(
    description: &'static str,
    #[prop(into)] rows: Signal<Vec<Vec<f32>>>,
    #[prop(into)] x_labels: Signal<Vec<String>>,
    #[prop(into)] y_labels: Signal<Vec<String>>,
    #[prop(into, default = String::new().into())] marks: Signal<String>,
) -> impl IntoView {
    const SHADES: usize = 20;
    let shades = move || {
        let mut places = vec![Vec::new(); SHADES + 1];
        for (row, values) in rows.read().iter().enumerate() {
            for (column, value) in values.iter().enumerate() {
                places[((value * SHADES as f32).round() as usize).min(SHADES)].push((row, column));
            }
        }
        let shade = |(shade, places)| view! { <path opacity=format!("{}%", 100 * shade / SHADES) d=cells(places) /> };
        places.into_iter().enumerate().skip(1).map(shade).collect_view()
    };
    let size = move || {
        rows.with(|rows| format!("0 0 {} {}", rows.first().map_or(1, Vec::len), rows.len().max(1)))
    };
    view! {
        <div class="plot heatmap" role="img" aria-label=description>
            <Axis class="y" labels=y_labels />
            <svg viewBox=size preserveAspectRatio="none">
                <g>{shades}</g>
                <path class="marks" d=marks />
            </svg>
            <Axis class="x" labels=x_labels />
        </div>
    }
}

//! Parts that more than one view is built from.

mod charts;
mod controls;
mod fields;
mod icons;
mod notices;

pub use charts::{Heatmap, Legend, Plot, Series, cells};
pub use controls::{Choice, OpenWeights, Settings, Veil};
pub use fields::{BlockFields, KeyField, MessageField};
pub use icons::{Icon, IconButton};
pub use notices::{Alert, BackendBadge};

use leptos::prelude::*;

#[component]
pub fn Panel(title: &'static str, children: Children) -> impl IntoView {
    view! {
        <section class="panel">
            <h2>{title}</h2>
            {children()}
        </section>
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// With commas between thousands.
pub fn count(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// Nothing for a wait too short to mention.
pub fn time_left(milliseconds: f64) -> String {
    if milliseconds < 3000.0 {
        String::new()
    } else {
        format!(", about {:.0} s left", milliseconds / 1000.0)
    }
}

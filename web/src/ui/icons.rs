use leptos::prelude::*;

#[derive(Clone, Copy)]
pub struct Icon {
    label: &'static str,
    /// Stroked, on a grid of 24.
    path: &'static str,
}

impl Icon {
    pub const PLAY: Self = Self { label: "Play", path: "M8 5v14l11-7z" };
    pub const PAUSE: Self = Self { label: "Pause", path: "M8 5v14M16 5v14" };
    pub const STEP: Self = Self { label: "One step", path: "M6 6v12l9-6zM19 6v12" };
    pub const REPLAY: Self = Self { label: "Replay", path: "M5 12a7 7 0 1 0 2.2-5.1L4 10M4 5v5h5" };
    pub const DICE: Self = Self {
        label: "Random key",
        path: "M7 4h10a3 3 0 0 1 3 3v10a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z\
               M8.5 8.5h.1M15.5 8.5h.1M12 12h.1M8.5 15.5h.1M15.5 15.5h.1",
    };
}

#[component]
pub fn IconButton(
    #[prop(into)] icon: Signal<Icon>,
    on_press: impl Fn() + 'static,
) -> impl IntoView {
    let label = move || icon.get().label;
    view! {
        <button class="icon" aria-label=label title=label on:click=move |_| on_press()>
            <svg viewBox="0 0 24 24" aria-hidden="true">
                <path d=move || icon.get().path />
            </svg>
        </button>
    }
}

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{IntersectionObserver, IntersectionObserverEntry};

/// Whether anyone can see the page: its tab is in front, its frame is on screen, and its deck has
/// not said that the slide is over.
pub fn visibility() -> Signal<bool> {
    let tab_in_front = RwSignal::new(!document().hidden());
    window_event_listener(ev::visibilitychange, move |_| tab_in_front.set(!document().hidden()));

    let on_screen = RwSignal::new(false);
    let observe = Closure::<dyn Fn(Vec<IntersectionObserverEntry>)>::new(move |entries: Vec<_>| {
        on_screen.set(entries.last().is_some_and(IntersectionObserverEntry::is_intersecting));
    });
    let observer = IntersectionObserver::new(observe.into_js_value().unchecked_ref());
    observer
        .expect("the callback is a function")
        .observe(&document().body().expect("a page has a body"));

    // reveal.js keeps neighbouring slides in place but transparent, and sends these instead.
    let slide_is_current = RwSignal::new(true);
    window_event_listener(ev::message, move |event| match event.data().as_string().as_deref() {
        Some("slide:stop") => slide_is_current.set(false),
        Some("slide:start") => {
            slide_is_current.set(true);
            _ = window().focus();
        }
        _ => {}
    });

    Memo::new(move |_| tab_in_front.get() && on_screen.get() && slide_is_current.get()).into()
}

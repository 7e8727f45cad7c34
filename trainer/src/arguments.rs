//! Parsers for values that several commands take.

pub fn learning_rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&rate| rate > 0.0 && rate <= 10.0)
        .ok_or("use a number above 0, up to 10")
}

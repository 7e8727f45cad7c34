fn main() {
    // The shipped weights are embedded by a macro, which cargo cannot see into.
    if std::env::var_os("CARGO_FEATURE_SHIPPED").is_some() {
        println!("cargo::rerun-if-changed=../static/models");
    } else {
        println!("cargo::rerun-if-changed=build.rs");
    }
}

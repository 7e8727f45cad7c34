fn main() {
    console_error_panic_hook::set_once();
    cipherlens_web::page::mount();
}

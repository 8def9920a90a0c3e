//! Tests that draw. Run them with `scripts/headless cargo test -- --ignored`.

mod driver;
mod pictures;
mod window;

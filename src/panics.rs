//! Turns a panic in another crate's decoder into an error, since such a crate may panic on a damaged file.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Once, OnceLock};

use anyhow::{Result, anyhow};

thread_local! {
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Where a panic aborts instead of unwinding, a platform may put a function here that runs some work and returns
/// even if the work aborts. What the work had allocated is then never freed.
pub static CATCH_ABORT: OnceLock<fn(&mut dyn FnMut())> = OnceLock::new();

/// Wrap only the other crate's call, so that a panic in this program's own code is still seen.
pub fn contain_panic<T, E: Into<anyhow::Error>>(decode: impl FnOnce() -> Result<T, E>) -> Result<T> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_CONTAINED.get() {
                report(panic);
            }
        }));
    });
    let was_contained = IS_CONTAINED.replace(true);
    let (mut decode, mut result) = (Some(decode), None);
    let mut work = || result = decode.take().map(|decode| decode());
    match CATCH_ABORT.get() {
        Some(catch_abort) => catch_abort(&mut work),
        None => _ = panic::catch_unwind(AssertUnwindSafe(work)),
    }
    IS_CONTAINED.set(was_contained);
    result.ok_or_else(|| anyhow!("its decoder cannot make sense of it"))?.map_err(Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn panic_becomes_an_error() {
        let error = contain_panic(|| -> Result<()> { panic!("out of bounds") }).unwrap_err();
        assert_eq!(error.to_string(), "its decoder cannot make sense of it");
        assert!(!IS_CONTAINED.get());
    }
}

//! Keeps a library's panic from ending the program or reaching the terminal.

use std::cell::Cell;
use std::panic::{self, UnwindSafe};
use std::sync::Once;

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Gives a panic's message as the error. Panics elsewhere are printed as before.
pub(super) fn catch_quietly<T>(work: impl FnOnce() -> T + UnwindSafe) -> Result<T, String> {
    // The hook is the whole process's, so swapping it for each call would race with other threads.
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_CATCHING.get() {
                print(panic);
            }
        }));
    });
    let was_catching = IS_CATCHING.replace(true);
    let outcome = panic::catch_unwind(work);
    IS_CATCHING.set(was_catching);
    outcome.map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().unwrap_or(&"no reason given").to_string(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_its_message() {
        assert_eq!(catch_quietly(|| 1), Ok(1));
        assert_eq!(catch_quietly(|| panic!("no page")), Err::<(), _>("no page".into()));
        assert!(!IS_CATCHING.get());
    }
}

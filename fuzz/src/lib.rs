//! What the targets share. Outside `cargo fuzz` they are ordinary programs, so the linters see them.

/// Runs the check on what the fuzzer makes, or else on each file that is named.
#[macro_export]
macro_rules! target {
    ($check:ident) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| $check(bytes));

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            std::env::args().skip(1).try_for_each(|path| std::fs::read(path).map(|it| $check(&it)))
        }
    };
}

//! Keeps glibc's allocator from reserving all the address space that the process may have.

/// An arena reserves 64 MB, and glibc makes up to eight for each core. Under `ulimit -v`, that
/// leaves nothing for a large request, and a failed allocation aborts the process.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(super) fn fit_into_the_address_limit() {
    use std::ffi::c_int;

    const M_ARENA_MAX: c_int = -8;
    const BYTES_FOR_EACH_ARENA: u64 = 1 << 30;

    // SAFETY: This is its signature in glibc. It takes no pointer, and checks its arguments.
    unsafe extern "C" {
        safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    }

    let limits = std::fs::read_to_string("/proc/self/limits").unwrap_or_default();
    let line = limits.lines().find_map(|line| line.strip_prefix("Max address space"));
    let bytes = line.and_then(|line| line.split_whitespace().next()?.parse::<u64>().ok());
    if let Some(bytes) = bytes
        && let Ok(arenas) = c_int::try_from(bytes / BYTES_FOR_EACH_ARENA)
    {
        mallopt(M_ARENA_MAX, arenas.max(1));
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(super) fn fit_into_the_address_limit() {}

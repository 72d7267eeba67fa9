//! The child process in which a user's template is rendered, so that no template can abort its parent.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering};
use std::time::Duration;

use memwell::ContextRequest;

const ARGUMENT: &str = "--render-template";
const MOST_BYTES: isize = 256 << 20;
/// The parent ends it much sooner. This is for a parent that has been killed.
const LONGEST_LIFE: Duration = Duration::from_secs(600);

#[global_allocator]
static ALLOCATOR: CappedAllocator =
    CappedAllocator { is_capped: AtomicBool::new(false), bytes: AtomicIsize::new(0) };

/// This binary, and the argument that makes it render a template.
pub(crate) fn command() -> (PathBuf, String) {
    // On Linux this is the running binary even after an upgrade has replaced its file.
    let running = Some(PathBuf::from("/proc/self/exe")).filter(|path| path.exists());
    let program = running.or_else(|| std::env::current_exe().ok());
    (program.unwrap_or_else(|| "memwell".into()), ARGUMENT.into())
}

pub(crate) fn is_requested() -> bool {
    std::env::args_os().skip(1).eq([ARGUMENT])
}

pub(crate) fn run() -> ExitCode {
    ALLOCATOR.is_capped.store(true, Ordering::Relaxed);
    std::thread::spawn(|| {
        std::thread::sleep(LONGEST_LIFE);
        std::process::exit(1);
    });
    match ContextRequest::serve_template(io::stdin().lock(), io::stdout().lock()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}

/// The system's allocator, which in a template's process fails past [`MOST_BYTES`]. The operating
/// system's own limits on memory don't hold on every platform.
struct CappedAllocator {
    is_capped: AtomicBool,
    /// Counted only while it is capped.
    bytes: AtomicIsize,
}

impl CappedAllocator {
    /// Counts a block's change of size, and says whether there is room for it.
    fn resizes(&self, old_size: usize, new_size: usize) -> bool {
        if !self.is_capped.load(Ordering::Relaxed) {
            return true;
        }
        let growth = new_size.cast_signed() - old_size.cast_signed();
        self.bytes.fetch_add(growth, Ordering::Relaxed).saturating_add(growth) <= MOST_BYTES
    }
}

// SAFETY: Each call either goes to the system's allocator unchanged, or reports failure with null.
unsafe impl GlobalAlloc for CappedAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if !self.resizes(0, layout.size()) {
            return std::ptr::null_mut();
        }
        // SAFETY: The caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if !self.resizes(0, layout.size()) {
            return std::ptr::null_mut();
        }
        // SAFETY: The caller keeps the same contract.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        if !self.resizes(layout.size(), new_size) {
            return std::ptr::null_mut();
        }
        // SAFETY: The caller keeps the same contract.
        unsafe { System.realloc(block, layout, new_size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.resizes(layout.size(), 0);
        // SAFETY: The caller keeps the same contract.
        unsafe { System.dealloc(block, layout) }
    }
}

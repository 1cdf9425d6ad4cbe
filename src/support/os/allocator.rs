//! The system's allocator, with huge pages for large blocks.
//!
//! A large message goes into memory that has never been touched. Faulting that in 4 kB at a time takes longer than
//! parsing it, and most Linux distributions give huge pages only to a program that asks.

use std::alloc::{GlobalAlloc, Layout, System};

use nix::libc;

const HUGE_PAGE_BYTES: usize = 2 << 20;

#[global_allocator]
static ALLOCATOR: HugePageAllocator = HugePageAllocator;

struct HugePageAllocator;

// SAFETY: every block comes from `System` and goes back to it, and advice changes nothing in a block.
unsafe impl GlobalAlloc for HugePageAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { advised(System.alloc(layout), layout.size()) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        unsafe { advised(System.realloc(block, layout, new_size), new_size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

/// # Safety
///
/// The block must be null, or have come from `malloc`.
#[inline]
unsafe fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if size >= HUGE_PAGE_BYTES && !block.is_null() {
        // The advice covers the block's whole mapping. A part would split it, and `realloc` could then only copy it.
        unsafe {
            let offset_in_page = block.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            let length = offset_in_page + libc::malloc_usable_size(block.cast());
            libc::madvise(block.wrapping_sub(offset_in_page).cast(), length, libc::MADV_HUGEPAGE);
        }
    }
    block
}

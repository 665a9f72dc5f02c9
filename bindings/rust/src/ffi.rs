//! What the crate uses of `<etch/etch.h>`. ffi_layout.c checks the structs against the header.

use std::os::raw::{c_char, c_int, c_void};
use std::sync::atomic::{AtomicI32, AtomicPtr, AtomicU32};

pub const TYPE_BOOL: u32 = 1;
pub const TYPE_INT: u32 = 2;
pub const TYPE_UINT: u32 = 3;
pub const TYPE_DOUBLE: u32 = 4;
pub const TYPE_POINTER: u32 = 5;
pub const TYPE_STRING: u32 = 6;
pub const TYPE_U128: u32 = 7;

pub const MOST_VALUES: usize = 8;
pub const LINE_BITS: u32 = 28;

#[repr(C)]
pub struct Site {
    pub sessions: AtomicPtr<AtomicI32>,
    pub index: AtomicU32,
    pub unregistered: AtomicI32,
    /// The site itself, until the library has interned its name.
    pub head: AtomicPtr<Site>,
    pub name: *const u8,
    pub texts: *const u8,
    pub types: AtomicU32,
    /// The line in the lower 28 bits, and the kind above it.
    pub line_and_kind: u32,
}

// SAFETY: the pointers are to static text, and all that changes is atomic.
unsafe impl Sync for Site {}

#[repr(C)]
pub struct Options {
    pub size: u32,
    pub mode: u32,
    pub path: *const c_char,
    pub categories: *const c_char,
    pub max_bytes: u64,
    pub cpu_time: *const c_char,
    pub trigger: *const c_char,
    pub min_duration_ns: u64,
}

extern "C" {
    pub fn etch_site_register(site: &Site) -> i32;
    pub fn etch_site_scope(site: &Site, words: *const u64) -> u64;
    pub fn etch_site_plain_scope(site: &Site) -> u64;
    pub fn etch_site_word_scope(site: &Site, word: u64) -> u64;
    pub fn etch_site_pair_scope(site: &Site, first: u64, second: u64) -> u64;
    pub fn etch_site_string_scope(site: &Site, text: u64, length: u64) -> u64;
    pub fn etch_site_event(site: &Site, words: *const u64);
    pub fn etch_site_word_event(site: &Site, word: u64);
    pub fn etch_site_counter(site: &Site, word: u64);
    pub fn etch_site_plain_async_begin(site: &Site, id: u64);
    pub fn etch_site_plain_async_end(site: &Site, id: u64);
    pub fn etch_site_plain_instant(site: &Site);
    pub fn etch_site_identified(site: &Site, words: *const u64, id: u64) -> u64;
    pub fn etch_scope_end(token: u64);

    pub fn etch_start(options: &Options, session: &mut *mut c_void) -> c_int;
    pub fn etch_set_categories(session: *mut c_void, categories: *const c_char) -> c_int;
    pub fn etch_snapshot(session: *mut c_void, path: *const c_char) -> c_int;
    pub fn etch_stop(session: *mut c_void) -> c_int;
    pub fn etch_control_start() -> c_int;
    pub fn etch_counter_define(name: *const c_char, unit: *const c_char) -> c_int;
}

/// The functions for names that are made at run time, and fibers.
#[cfg(feature = "tracing")]
pub mod dynamic {
    use std::os::raw::{c_char, c_void};

    /// A handle from `etch_intern_at`.
    #[repr(transparent)]
    #[derive(Clone, Copy)]
    pub struct Name(*const c_void);

    // SAFETY: a handle lasts as long as the process, and any thread may use it.
    unsafe impl Send for Name {}
    unsafe impl Sync for Name {}

    #[repr(C)]
    #[derive(Clone, Copy)]
    pub struct Arg {
        pub key: *const c_char,
        pub kind: u64,
        pub words: [u64; 2],
    }

    extern "C" {
        pub fn etch_intern_at(
            category: *const c_char,
            name: *const c_char,
            file: *const c_char,
            line: u32,
        ) -> Name;
        pub fn etch_enabled(name: Name) -> bool;
        pub fn etch_scope_begin(
            name: Name,
            sub: *const c_char,
            args: *const Arg,
            count: usize,
        ) -> u64;
        pub fn etch_instant(name: Name, sub: *const c_char, args: *const Arg, count: usize);
        pub fn etch_args(name: Name, args: *const Arg, count: usize);
        pub fn etch_link_out(name: Name) -> u64;
        pub fn etch_link_in(name: Name, link: u64);

        pub fn etch_fiber_create(name: *const c_char) -> *mut c_void;
        pub fn etch_fiber_switch(fiber: *mut c_void);
    }
}

//! The static behind each macro, which calls the same entries of the library as a C macro does.
//!
//! The library wants a site's types before its first use, and Rust cannot put the type of an
//! expression into a static. So a point has two sites: one that only tells if the category is on,
//! and one that gets its types at the first event. All instances of a generic function share the
//! static, so any further list of types gets a site of its own.

#![allow(missing_docs)] // Only the macros use it.

use crate::ffi::{self, Site};
use crate::guard::{AsyncSpan, Span};
use crate::value::{List, Number};
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicPtr, AtomicU32};

/// As `ETCH_KIND_` in `<etch/detail/site.h>`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Enabled = 0,
    Begin = 1,
    Args = 4,
    Instant = 5,
    Counter = 6,
    AsyncBegin = 7,
    AsyncEnd = 8,
    LinkOut = 9,
    LinkIn = 10,
}

pub struct Point {
    category: Site,
    event: Site,
    /// The types of `event`, once it is registered.
    ready_types: AtomicU32,
    /// A list that only grows, and is never freed.
    variants: AtomicPtr<Variant>,
    key_count: usize,
}

struct Variant {
    site: Site,
    next: *const Variant,
}

const fn count_nuls(text: &str) -> usize {
    let bytes = text.as_bytes();
    assert!(bytes[bytes.len() - 1] == 0);
    let (mut count, mut at) = (0, 0);
    while at < bytes.len() {
        count += (bytes[at] == 0) as usize;
        at += 1;
    }
    count
}

/// `place` is where the site will be, since a new site points into itself.
const fn new_site(place: &Site, name: *const u8, texts: *const u8, line_and_kind: u32) -> Site {
    Site {
        sessions: AtomicPtr::new(&place.unregistered as *const AtomicI32 as *mut AtomicI32),
        index: AtomicU32::new(0),
        unregistered: AtomicI32::new(-1),
        head: AtomicPtr::new(place as *const Site as *mut Site),
        name,
        texts,
        types: AtomicU32::new(0),
        line_and_kind,
    }
}

impl Point {
    /// `texts` has the category, the file and each key, each with its NUL. It runs at compile time.
    pub const fn new(
        place: &'static Point,
        kind: Kind,
        name: &'static str,
        texts: &'static str,
        key_count: usize,
        line: u32,
    ) -> Point {
        assert!(key_count <= ffi::MOST_VALUES, "an etch event takes at most 8 values");
        assert!(
            count_nuls(name) == 1 && count_nuls(texts) == key_count + 2,
            "an etch category, name or key cannot have a NUL character"
        );
        assert!(line >> ffi::LINE_BITS == 0);
        let (name, texts) = (name.as_ptr(), texts.as_ptr());
        Point {
            category: new_site(&place.category, name, texts, 0),
            event: new_site(&place.event, name, texts, (kind as u32) << ffi::LINE_BITS | line),
            ready_types: AtomicU32::new(u32::MAX),
            variants: AtomicPtr::new(ptr::null_mut()),
            key_count,
        }
    }

    #[inline(always)]
    pub fn is_on(&'static self) -> bool {
        // SAFETY: it points into a static, or at a category, which lasts as long as the process.
        // Acquire: pairs with the release in etch_site_register().
        let sessions = unsafe { &*self.category.sessions.load(Acquire) }.load(Relaxed);
        sessions != 0 && (sessions > 0 || self.register_category())
    }

    #[cold]
    fn register_category(&'static self) -> bool {
        // SAFETY: new() checked the texts.
        unsafe { ffi::etch_site_register(&self.category) != 0 }
    }

    /// A registered site whose keys and types are those of `L`.
    #[inline(always)]
    fn site<L: List>(&'static self, kind: Kind) -> &'static Site {
        if self.ready_types.load(Acquire) == L::TYPES {
            &self.event
        } else {
            assert!(
                L::COUNT == self.key_count
                    && kind as u32 == self.event.line_and_kind >> ffi::LINE_BITS
            );
            self.prepare_site(L::TYPES)
        }
    }

    #[cold]
    fn prepare_site(&'static self, types: u32) -> &'static Site {
        match self.event.types.compare_exchange(0, types, AcqRel, Acquire) {
            Err(claimed) if claimed != types => self.variant(types),
            _ => {
                // SAFETY: new() checked the texts, and the types no longer change.
                unsafe { ffi::etch_site_register(&self.event) };
                self.ready_types.store(types, Release);
                &self.event
            }
        }
    }

    fn variant(&'static self, types: u32) -> &'static Site {
        let mut head = self.variants.load(Acquire);
        let mut next = head as *const Variant;
        // SAFETY: a variant is whole before it joins the list, and is never freed.
        while let Some(variant) = unsafe { next.as_ref() } {
            if variant.site.types.load(Relaxed) == types {
                return &variant.site;
            }
            next = variant.next;
        }

        let like = &self.event;
        let site = new_site(like, like.name, like.texts, like.line_and_kind);
        let variant = Box::leak(Box::new(Variant { site, next: head }));
        *variant.site.types.get_mut() = types;
        *variant.site.sessions.get_mut() = &mut variant.site.unregistered;
        *variant.site.head.get_mut() = &mut variant.site;
        // SAFETY: as in prepare_site().
        unsafe { ffi::etch_site_register(&variant.site) };
        while let Err(newer) = self.variants.compare_exchange(head, variant, AcqRel, Acquire) {
            head = newer;
            variant.next = newer;
        }
        &variant.site
    }

    // In each of the following, the site's types are those of `values`, `words` holds as many as
    // those types need, and the strings are borrowed until the library has copied them.

    #[inline(always)]
    pub fn span<L: List>(&'static self, values: L) -> Span {
        let site = self.site::<L>(Kind::Begin);
        let buffer = values.words();
        let words = buffer.as_ptr() as *const u64;
        // SAFETY: see above.
        Span::new(unsafe {
            match L::WORD_COUNT {
                0 => ffi::etch_site_plain_scope(site),
                1 => ffi::etch_site_word_scope(site, *words),
                2 if L::TYPES == ffi::TYPE_STRING => {
                    ffi::etch_site_string_scope(site, *words, *words.add(1))
                }
                2 => ffi::etch_site_pair_scope(site, *words, *words.add(1)),
                _ => ffi::etch_site_scope(site, words),
            }
        })
    }

    #[inline(always)]
    pub fn event<L: List>(&'static self, kind: Kind, values: L) {
        let site = self.site::<L>(kind);
        let buffer = values.words();
        let words = buffer.as_ptr() as *const u64;
        // SAFETY: see above.
        unsafe {
            match L::WORD_COUNT {
                0 if kind == Kind::Instant => ffi::etch_site_plain_instant(site),
                0 => {}
                1 if kind == Kind::Counter => ffi::etch_site_counter(site, *words),
                1 => ffi::etch_site_word_event(site, *words),
                _ => ffi::etch_site_event(site, words),
            }
        }
    }

    #[inline(always)]
    pub fn counter<N: Number>(&'static self, value: N) {
        self.event(Kind::Counter, (&value, ()));
    }

    /// For the kinds that have an id. Returns the link for `Kind::LinkOut`.
    #[inline(always)]
    pub fn identified<L: List>(&'static self, kind: Kind, id: u64, values: L) -> u64 {
        let site = self.site::<L>(kind);
        let buffer = values.words();
        // SAFETY: see above.
        unsafe {
            match kind {
                Kind::AsyncBegin if L::COUNT == 0 => ffi::etch_site_plain_async_begin(site, id),
                Kind::AsyncEnd if L::COUNT == 0 => ffi::etch_site_plain_async_end(site, id),
                _ => return ffi::etch_site_identified(site, buffer.as_ptr() as *const u64, id),
            }
        }
        0
    }

    #[inline(always)]
    pub fn async_span<L: List>(&'static self, end: &'static Point, values: L) -> AsyncSpan {
        let span = AsyncSpan::new(end);
        self.identified(Kind::AsyncBegin, span.id(), values);
        span
    }
}

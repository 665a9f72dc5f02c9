//! The guards that end spans when they are dropped.

use crate::ffi;
use crate::point::{Kind, Point};
use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A span on its thread's stack, from [`span!`](crate::span). It ends when it is dropped.
///
/// Spans that are still open inside it then become incomplete, so drop them in reverse order, as
/// variables are. It cannot leave its thread, and so cannot be held across an `await` in a future
/// that may move. Use [`async_span!`](crate::async_span) there.
///
/// ```compile_fail
/// let span = etch::span!("app", "work");
/// std::thread::spawn(move || drop(span));
/// ```
#[must_use = "the span ends when this is dropped; name it, or use etch::scope!"]
#[derive(Debug)]
pub struct Span {
    token: u64,
    not_send: PhantomData<*const ()>,
}

impl Span {
    #[inline(always)]
    pub(crate) fn new(token: u64) -> Span {
        Span { token, not_send: PhantomData }
    }

    /// A span that records nothing.
    #[inline(always)]
    pub fn none() -> Span {
        Span::new(0)
    }
}

impl Drop for Span {
    #[inline(always)]
    fn drop(&mut self) {
        if self.token != 0 {
            // SAFETY: the library ignores a token that it does not find on this thread's stack.
            unsafe { ffi::etch_scope_end(self.token) }
        }
    }
}

/// A span that any thread may end by dropping it, from [`async_span!`](crate::async_span).
#[must_use = "the span ends when this is dropped"]
pub struct AsyncSpan {
    end: Option<&'static Point>,
    id: u64,
}

/// Threads take ids in blocks, so that they do not share a cache line for each span.
#[inline]
#[allow(clippy::declare_interior_mutable_const)] // Clippy 1.63 mistakes the thread-local for one.
fn new_id() -> u64 {
    const BLOCK: u64 = 1 << 16;
    // Far from the counters and addresses that C code in the same process uses as ids.
    static NEXT_BLOCK: AtomicU64 = AtomicU64::new(1 << 62);
    thread_local!(static NEXT: Cell<u64> = const { Cell::new(0) });

    NEXT.with(|next| {
        let id = match next.get() {
            id if id & (BLOCK - 1) == 0 => NEXT_BLOCK.fetch_add(BLOCK, Relaxed),
            id => id,
        };
        next.set(id + 1);
        id
    })
}

impl AsyncSpan {
    #[inline]
    pub(crate) fn new(end: &'static Point) -> AsyncSpan {
        AsyncSpan { end: Some(end), id: new_id() }
    }

    #[inline]
    pub(crate) fn id(&self) -> u64 {
        self.id
    }

    /// A span that records nothing.
    #[inline]
    pub fn none() -> AsyncSpan {
        AsyncSpan { end: None, id: 0 }
    }
}

impl Drop for AsyncSpan {
    #[inline]
    fn drop(&mut self) {
        if let Some(end) = self.end {
            end.identified(Kind::AsyncEnd, self.id, ());
        }
    }
}

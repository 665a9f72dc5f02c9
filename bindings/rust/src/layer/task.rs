//! Lays spans out on the library's fibers, which follow a future from thread to thread.
//!
//! A span goes on its parent's fiber if it is first entered while the parent is running and has no
//! other child open. Any other span, such as that of a spawned task or of the second future in a
//! `join!`, takes an idle fiber and is linked to the span that made it.
//!
//! The library lets one thread at a time be on a fiber. A thread is on one only while it is the
//! fiber's `runner`, or holds the lock of a fiber that has none.

use super::fields::Fields;
use crate::ffi::dynamic::{self, Name};
use std::cell::RefCell;
use std::os::raw::c_void;
use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use tracing_core::span::Id;

/// Never freed. There are as many as there have been tasks with open spans at once.
struct Fiber {
    handle: *mut c_void,
    state: Mutex<State>,
}

// SAFETY: the handle is used only under the rule at the top of this file.
unsafe impl Sync for Fiber {}

#[derive(Default)]
struct State {
    runner: Option<ThreadId>,
    /// How many of the runner's entries are on this fiber.
    entries: usize,
    /// The spans that have begun here and not ended. Each is an ancestor of the next.
    depth: usize,
    /// Spans that another thread closed while the runner was on the fiber.
    late_ends: Vec<(u64, Fields)>,
}

/// Where a span that has begun is.
pub struct Placement {
    fiber: &'static Fiber,
    name: Name,
    depth: usize,
    token: u64,
}

/// A span that this thread has entered, and whose fiber it runs.
struct Entry {
    id: Id,
    fiber: &'static Fiber,
    name: Name,
    depth: usize,
}

struct Thread {
    id: ThreadId,
    entries: Vec<Entry>,
}

static IDLE_FIBERS: Mutex<Vec<&Fiber>> = Mutex::new(Vec::new());

thread_local! {
    static THREAD: RefCell<Thread> =
        RefCell::new(Thread { id: thread::current().id(), entries: Vec::new() });
}

/// None once the thread's variables have been destroyed.
fn with_thread<R>(action: impl FnOnce(&mut Thread) -> R) -> Option<R> {
    THREAD.try_with(|thread| action(&mut thread.borrow_mut())).ok()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn switch_to(fiber: Option<&Fiber>) {
    // SAFETY: each caller keeps the rule at the top of this file.
    unsafe { dynamic::etch_fiber_switch(fiber.map_or(ptr::null_mut(), |fiber| fiber.handle)) }
}

impl Fiber {
    fn take_idle() -> Option<&'static Fiber> {
        lock(&IDLE_FIBERS).pop().or_else(|| {
            // SAFETY: the name ends with a NUL.
            let handle = unsafe { dynamic::etch_fiber_create(b"task\0".as_ptr().cast()) };
            let state = Mutex::default();
            (!handle.is_null()).then(|| &*Box::leak(Box::new(Fiber { handle, state })))
        })
    }

    /// The thread must be on the fiber. It leaves it on `next`.
    fn finish_ends(&'static self, state: &mut State, next: Option<&Fiber>) {
        for (token, fields) in state.late_ends.drain(..) {
            fields.record_end(token);
            state.depth -= 1;
        }
        switch_to(next);
        if state.depth == 0 && state.runner.is_none() {
            lock(&IDLE_FIBERS).push(self);
        }
    }
}

impl Thread {
    fn fiber(&self) -> Option<&'static Fiber> {
        self.entries.last().map(|entry| entry.fiber)
    }

    /// Does nothing if another thread is running the fiber.
    fn enter(&mut self, entry: Entry, state: &mut State) {
        if *state.runner.get_or_insert(self.id) == self.id {
            state.entries += 1;
            switch_to(Some(entry.fiber));
            self.entries.push(entry);
        }
    }
}

/// A link from the innermost span that this thread has entered, or 0.
pub fn link_out() -> u64 {
    let name = with_thread(|thread| thread.entries.last().map(|entry| entry.name)).flatten();
    // SAFETY: the handle came from the library.
    name.map_or(0, |name| unsafe { dynamic::etch_link_out(name) })
}

/// Enters a span for the first time.
pub fn begin(id: &Id, parent: Option<&Id>, link: u64, fields: &mut Fields) -> Option<Placement> {
    with_thread(|thread| {
        let fiber = match thread.entries.last() {
            Some(top) if Some(&top.id) == parent && lock(&top.fiber.state).depth == top.depth => {
                top.fiber
            }
            _ => Fiber::take_idle()?,
        };
        let mut state = lock(&fiber.state);
        state.depth += 1;
        let (name, depth) = (fields.callsite.name, state.depth);
        thread.enter(Entry { id: id.clone(), fiber, name, depth }, &mut state);
        let token = fields.record_begin();
        if depth == 1 && link != 0 {
            // SAFETY: the handle came from the library.
            unsafe { dynamic::etch_link_in(name, link) };
        }
        Some(Placement { fiber, name, depth, token })
    })?
}

pub fn resume(id: &Id, &Placement { fiber, name, depth, .. }: &Placement) {
    let entry = Entry { id: id.clone(), fiber, name, depth };
    with_thread(|thread| thread.enter(entry, &mut lock(&fiber.state)));
}

pub fn suspend(id: &Id) {
    with_thread(|thread| {
        let position = thread.entries.iter().rposition(|entry| entry.id == *id)?;
        let fiber = thread.entries.remove(position).fiber;
        let mut state = lock(&fiber.state);
        state.entries -= 1;
        if state.entries == 0 {
            state.runner = None;
        }
        if !state.late_ends.is_empty() {
            switch_to(Some(fiber));
        }
        fiber.finish_ends(&mut state, thread.fiber());
        Some(())
    });
}

pub fn end(Placement { fiber, token, .. }: Placement, fields: Fields) {
    with_thread(|thread| {
        let mut state = lock(&fiber.state);
        state.late_ends.push((token, fields));
        if state.runner.unwrap_or(thread.id) == thread.id {
            switch_to(Some(fiber));
            fiber.finish_ends(&mut state, thread.fiber());
        }
    });
}

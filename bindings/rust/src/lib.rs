//! Tracing that is cheap enough to leave on, and that survives a crash.
//!
//! ```
//! fn load(path: &str, count: u32) {
//!     etch::scope!("io", "load", path = path, count = count);
//!     // ...
//! }
//! ```
//!
//! Run the program under `etch record`, or start a [`Session`]. The `etch` command reads the trace.
//!
//! In each macro the category and the name are string literals. Up to 8 `key = value` pairs follow,
//! of any type that is a [`Value`]. Values are borrowed, and are evaluated only if a session records
//! the category.
//!
//! With the feature `tracing`, `etch::Layer` records the spans of the `tracing` crate.

#![warn(missing_docs)]

mod ffi;
mod guard;
#[cfg(feature = "tracing")]
mod layer;
mod macros;
mod point;
mod session;
mod value;

pub use guard::{AsyncSpan, Span};
#[cfg(feature = "tracing")]
pub use layer::Layer;
pub use session::{allow_attach, define_counter, Options, Session};
pub use value::{Number, Value};

/// What the macros expand to.
#[doc(hidden)]
pub mod __private {
    pub use crate::point::{Kind, Point};
}

//! The names and values of `tracing`, in the forms that the library takes.

use crate::ffi::dynamic::{self, Arg, Name};
use crate::ffi::{self, MOST_VALUES};
use crate::value::Encode;
use std::collections::BTreeMap;
use std::error::Error;
use std::ffi::{CStr, CString};
use std::sync::{PoisonError, RwLock};
use std::{fmt, ptr};
use tracing_core::field::{Field, Visit};
use tracing_core::Metadata;

/// Made once for each `span!` and `event!` in the program.
pub struct Callsite {
    pub name: Name,
    keys: Vec<(&'static str, CString)>,
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

impl Callsite {
    pub fn of(metadata: &'static Metadata<'static>) -> &'static Callsite {
        static BY_ADDRESS: RwLock<Option<BTreeMap<usize, &Callsite>>> = RwLock::new(None);
        let address = metadata as *const Metadata as usize;
        let known = BY_ADDRESS.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(callsite) = known.as_ref().and_then(|known| known.get(&address)) {
            return callsite;
        }
        drop(known);
        let mut known = BY_ADDRESS.write().unwrap_or_else(PoisonError::into_inner);
        let entry = known.get_or_insert_with(BTreeMap::new).entry(address);
        entry.or_insert_with(|| Box::leak(Box::new(Callsite::new(metadata))))
    }

    fn new(metadata: &'static Metadata<'static>) -> Callsite {
        let category = c_string(metadata.target());
        let name = c_string(metadata.name());
        let file = c_string(metadata.file().unwrap_or(""));
        let line = metadata.line().unwrap_or(0);
        let keys = metadata.fields().iter().map(|field| (field.name(), c_string(field.name())));
        Callsite {
            // SAFETY: the strings outlive the call, which copies them.
            name: unsafe {
                dynamic::etch_intern_at(category.as_ptr(), name.as_ptr(), file.as_ptr(), line)
            },
            keys: keys.collect(),
        }
    }

    pub fn is_on(&self) -> bool {
        // SAFETY: the handle came from the library.
        unsafe { dynamic::etch_enabled(self.name) }
    }
}

enum Stored {
    Words(u32, [u64; 2]),
    Text(String),
}

impl fmt::Display for Stored {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Stored::Text(ref text) => write!(out, "{text:?}"),
            Stored::Words(ffi::TYPE_BOOL, [word, _]) => write!(out, "{}", word != 0),
            Stored::Words(ffi::TYPE_INT, [word, _]) => write!(out, "{}", word as i64),
            Stored::Words(ffi::TYPE_DOUBLE, [word, _]) => write!(out, "{:?}", f64::from_bits(word)),
            Stored::Words(ffi::TYPE_U128, [high, low]) => write!(out, "{high:016x}{low:016x}"),
            Stored::Words(_, [word, _]) => write!(out, "{word}"),
        }
    }
}

/// The values of one span or event.
pub struct Fields {
    pub callsite: &'static Callsite,
    values: Vec<(&'static CStr, Stored)>,
}

impl Fields {
    pub fn new(callsite: &'static Callsite) -> Fields {
        Fields { callsite, values: Vec::new() }
    }

    pub fn merge(&mut self, later: Fields) {
        self.values.retain(|(key, _)| later.values.iter().all(|(newer, _)| newer != key));
        self.values.extend(later.values);
    }

    fn add(&mut self, field: &Field, value: Stored) {
        if let Some((_, key)) = self.callsite.keys.iter().find(|(name, _)| *name == field.name()) {
            self.values.push((key, value));
        }
    }

    fn add_number<T: Encode>(&mut self, field: &Field, value: T) {
        self.add(field, Stored::Words(T::TYPE, value.words()));
    }

    /// Calls `record` with the values from `first` on, as many as one event holds.
    fn with_args<R>(&self, first: usize, record: impl FnOnce(*const Arg, usize) -> R) -> R {
        let mut args = [Arg { key: ptr::null(), kind: 0, words: [0; 2] }; MOST_VALUES];
        for (arg, (key, value)) in args.iter_mut().zip(&self.values[first..]) {
            let (kind, words) = match value {
                Stored::Words(kind, words) => (*kind, *words),
                Stored::Text(text) => (ffi::TYPE_STRING, text.words()),
            };
            *arg = Arg { key: key.as_ptr(), kind: kind.into(), words };
        }
        record(args.as_ptr(), MOST_VALUES.min(self.values.len() - first))
    }

    /// Makes one text of the last value that an event holds and all those after it.
    fn join_surplus(&mut self) {
        let pairs: Vec<_> = (self.values.drain(MOST_VALUES - 1..))
            .map(|(key, value)| format!("{}={value}", key.to_string_lossy()))
            .collect();
        let key = CStr::from_bytes_with_nul(b"other_fields\0").expect("it ends in its only NUL");
        self.values.push((key, Stored::Text(pairs.join(" "))));
    }

    pub fn record_instant(mut self) {
        // Values can be added to a span later, but not to an instant.
        if self.values.len() > MOST_VALUES {
            self.join_surplus();
        }
        // SAFETY: here and below, the args point into `self`, and the library copies them.
        self.with_args(0, |args, count| unsafe {
            dynamic::etch_instant(self.callsite.name, ptr::null(), args, count)
        });
    }

    /// Returns the scope's token, and keeps only the values that did not fit.
    pub fn record_begin(&mut self) -> u64 {
        // SAFETY: as above.
        let token = self.with_args(0, |args, count| unsafe {
            dynamic::etch_scope_begin(self.callsite.name, ptr::null(), args, count)
        });
        self.values.drain(..MOST_VALUES.min(self.values.len()));
        token
    }

    pub fn record_end(&self, token: u64) {
        for first in (0..self.values.len()).step_by(MOST_VALUES) {
            // SAFETY: as above.
            self.with_args(first, |args, count| unsafe {
                dynamic::etch_args(self.callsite.name, args, count)
            });
        }
        // SAFETY: the library ignores a token that it does not find on the running track.
        unsafe { ffi::etch_scope_end(token) }
    }
}

impl Visit for Fields {
    fn record_bool(&mut self, field: &Field, value: bool) {
        self.add_number(field, value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.add_number(field, value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.add_number(field, value);
    }

    fn record_u128(&mut self, field: &Field, value: u128) {
        self.add_number(field, value);
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.add_number(field, value);
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.add(field, Stored::Text(value.into()));
    }

    fn record_error(&mut self, field: &Field, value: &(dyn Error + 'static)) {
        self.add(field, Stored::Text(value.to_string()));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.add(field, Stored::Text(format!("{value:?}")));
    }
}

//! Sessions that a program starts itself.

use crate::ffi;
use std::ffi::CString;
use std::io::{self, ErrorKind};
use std::mem::{size_of, ManuallyDrop};
use std::os::raw::{c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr;
use std::time::Duration;

const FILTER_RULE: &str = "a filter is a list of terms such as \"io,gc*,-gc.verbose\"";

/// What a [`Session`] records, and where. Each default is that of the C library.
///
/// ```no_run
/// let session = etch::Options::file("app.etch").ring(64 << 20).trigger("request:50ms").start()?;
/// # std::io::Result::Ok(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is recorded until start()"]
pub struct Options {
    path: Option<PathBuf>,
    is_ring: bool,
    max_bytes: u64,
    categories: Option<String>,
    cpu_time: Option<String>,
    trigger: Option<String>,
    min_duration: Duration,
}

impl Options {
    /// Records to a file. `%p` in the path is the pid.
    pub fn file(path: impl Into<PathBuf>) -> Options {
        Options { path: Some(path.into()), is_ring: false, ..Options::memory() }
    }

    /// Keeps a ring in memory, for [`Session::snapshot`].
    pub fn memory() -> Options {
        Options {
            path: None,
            is_ring: true,
            max_bytes: 0,
            categories: None,
            cpu_time: None,
            trigger: None,
            min_duration: Duration::ZERO,
        }
    }

    /// Keeps only the newest `max_bytes`.
    pub fn ring(self, max_bytes: u64) -> Options {
        Options { is_ring: true, max_bytes, ..self }
    }

    /// Caps the size of a trace that is not a ring.
    pub fn max_bytes(self, max_bytes: u64) -> Options {
        Options { max_bytes, ..self }
    }

    /// Records only what a filter such as `"io,gc*"` lets through.
    pub fn categories(self, filter: &str) -> Options {
        Options { categories: Some(filter.into()), ..self }
    }

    /// Gives CPU time to the spans of the categories that the filter lets through.
    pub fn cpu_time(self, filter: &str) -> Options {
        Options { cpu_time: Some(filter.into()), ..self }
    }

    /// With `"request:50ms"`, saves a snapshot when such a span lasts longer.
    pub fn trigger(self, trigger: &str) -> Options {
        Options { trigger: Some(trigger.into()), ..self }
    }

    /// Leaves out the spans that are shorter.
    pub fn min_duration(self, min_duration: Duration) -> Options {
        Options { min_duration, ..self }
    }

    /// Starts recording. Up to 8 sessions run at once.
    pub fn start(&self) -> io::Result<Session> {
        let optional = |text: &Option<String>| text.as_deref().map(CString::new).transpose();
        let path = self.path.as_deref().map(c_path).transpose()?;
        let categories = optional(&self.categories)?;
        let cpu_time = optional(&self.cpu_time)?;
        let trigger = optional(&self.trigger)?;
        let options = ffi::Options {
            size: size_of::<ffi::Options>() as u32,
            mode: self.is_ring as u32,
            path: pointer_to(&path),
            categories: pointer_to(&categories),
            max_bytes: self.max_bytes,
            cpu_time: pointer_to(&cpu_time),
            trigger: pointer_to(&trigger),
            min_duration_ns: self.min_duration.as_nanos().min(i64::MAX as u128) as u64,
        };
        let mut handle = ptr::null_mut();
        // SAFETY: the strings outlive the call, which copies them.
        let result = unsafe { ffi::etch_start(&options, &mut handle) };
        check(result, self.path.as_deref(), || self.rules())?;
        Ok(Session { handle })
    }

    /// The library does not say which option it refused, so this gives the rule of each one set.
    fn rules(&self) -> String {
        let size = (self.max_bytes > 0).then(|| self.max_bytes.to_string());
        let options = [
            ("max_bytes", &size, "a ring needs at least 256 KiB, and a stream 32 KiB"),
            ("categories", &self.categories, FILTER_RULE),
            ("cpu_time", &self.cpu_time, FILTER_RULE),
            ("trigger", &self.trigger, "a trigger is a name and a time, such as \"request:50ms\""),
        ];
        let suspects: Vec<_> = options
            .iter()
            .filter_map(|(name, value, rule)| Some(format!("{name} {:?}: {rule}", value.as_ref()?)))
            .collect();
        suspects.join("; or ")
    }
}

/// A running recording. Dropping it stops it, and finishes its trace.
#[derive(Debug)]
#[must_use = "the session stops when this is dropped; name it, or call run_until_exit()"]
pub struct Session {
    handle: *mut c_void,
}

// SAFETY: the library's control calls take a lock, and any thread may make them.
unsafe impl Send for Session {}
unsafe impl Sync for Session {}

impl Session {
    /// Records everything to a file. [`Options`] has the other choices.
    pub fn start(path: impl Into<PathBuf>) -> io::Result<Session> {
        Options::file(path).start()
    }

    /// Replaces the filter.
    pub fn set_categories(&self, filter: &str) -> io::Result<()> {
        let text = CString::new(filter)?;
        // SAFETY: the session runs until it is dropped.
        let result = unsafe { ffi::etch_set_categories(self.handle, text.as_ptr()) };
        check(result, None, || format!("categories {filter:?}: {FILTER_RULE}"))
    }

    /// Copies what the session holds to a new trace. Recording goes on.
    pub fn snapshot(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let text = c_path(path.as_ref())?;
        // SAFETY: the session runs until it is dropped.
        let result = unsafe { ffi::etch_snapshot(self.handle, text.as_ptr()) };
        check(result, Some(path.as_ref()), String::new)
    }

    /// Stops it as dropping does, but reports a failure.
    pub fn stop(self) -> io::Result<()> {
        // SAFETY: the session is running, and is not stopped again.
        let result = unsafe { ffi::etch_stop(ManuallyDrop::new(self).handle) };
        check(result, None, String::new)
    }

    /// Leaves it running. The library finishes the trace when the process exits.
    pub fn run_until_exit(self) {
        std::mem::forget(self);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: the session is running, and is not used again.
        unsafe { ffi::etch_stop(self.handle) };
    }
}

/// Lets `etch attach` in, as `ETCH_CONTROL=1` does.
pub fn allow_attach() -> io::Result<()> {
    // SAFETY: it takes no arguments, and may be called at any time.
    check(unsafe { ffi::etch_control_start() }, None, String::new)
}

/// Gives a counter its unit, such as `"bytes"`.
pub fn define_counter(name: &str, unit: &str) -> io::Result<()> {
    let (name, unit) = (CString::new(name)?, CString::new(unit)?);
    // SAFETY: the strings outlive the call, which copies them.
    check(unsafe { ffi::etch_counter_define(name.as_ptr(), unit.as_ptr()) }, None, String::new)
}

fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

fn pointer_to(text: &Option<CString>) -> *const c_char {
    text.as_ref().map_or(ptr::null(), |text| text.as_ptr())
}

/// Turns a negated errno into an error that names the file and the cause.
fn check(result: c_int, path: Option<&Path>, rules: impl FnOnce() -> String) -> io::Result<()> {
    const EBUSY: c_int = 16;
    if result == 0 {
        return Ok(());
    }
    let error = io::Error::from_raw_os_error(-result);
    let cause = match error.kind() {
        ErrorKind::InvalidInput => rules(),
        ErrorKind::AlreadyExists => {
            "something that is not a trace is there; it was left alone".into()
        }
        _ if -result == EBUSY => {
            "8 sessions are running already, or the file is a live trace".into()
        }
        _ => String::new(),
    };
    let cause = if cause.is_empty() { error.to_string() } else { cause };
    let place = path.map_or(String::new(), |path| format!("{}: ", path.display()));
    Err(io::Error::new(error.kind(), place + &cause))
}

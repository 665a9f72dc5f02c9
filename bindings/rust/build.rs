//! Builds libetch as one unit, in which its parts can be inlined into each other.
//!
//! In the checkout, libetch/ holds links to the library's sources. A packaged crate has the files.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn find_sources(folder: &Path, sources: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            find_sources(&path, sources)?;
        } else if path.extension() == Some("c".as_ref()) {
            sources.push(path);
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if env::var("CARGO_CFG_TARGET_OS")? != "linux"
        || env::var("CARGO_CFG_TARGET_POINTER_WIDTH")? != "64"
    {
        return Err("etch runs only on 64-bit Linux".into());
    }

    let mut sources = Vec::new();
    find_sources(Path::new("libetch/src/record"), &mut sources)?;
    sources.sort();
    let mut lines = Vec::new();
    for source in &sources {
        lines.push(format!("#include \"{}\"\n", source.strip_prefix("libetch/src")?.display()));
    }
    let unit = Path::new(&env::var("OUT_DIR")?).join("libetch.c");
    fs::write(&unit, lines.concat())?;

    let mut build = cc::Build::new();
    for option in ["NO_ENV", "DYNAMIC_TLS"] {
        if env::var_os(format!("CARGO_FEATURE_{option}")).is_some() {
            build.define(&format!("ETCH_{option}"), None);
        }
    }
    build
        .file(unit)
        .file("src/ffi_layout.c")
        .includes(["libetch/include", "libetch/src"])
        .define("_GNU_SOURCE", None)
        .define("ETCH_ONE_UNIT", None)
        .opt_level(2) // A debug build should not slow its tracer.
        .flag("-std=gnu11")
        .flag("-fno-plt")
        .flag("-fvisibility=hidden")
        .compile("etch");

    // For C code in the same program: its build script gets this as DEP_ETCH_INCLUDE.
    println!("cargo:include={}", fs::canonicalize("libetch/include")?.display());
    for input in ["libetch", "src/ffi_layout.c"] {
        println!("cargo:rerun-if-changed={input}");
    }
    Ok(())
}

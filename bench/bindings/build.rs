fn main() {
    let include = std::env::var("DEP_ETCH_INCLUDE").expect("the etch crate names its headers");
    cc::Build::new().file("c_spans.c").include(include).compile("c_spans");
    println!("cargo:rerun-if-changed=c_spans.c");
}

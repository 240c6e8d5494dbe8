//! What C cannot test. tests/contract.c has the rest.

use std::ffi::CStr;

use crate::handles::Registry;
use crate::status::{CmmStatus, cmm_error_message, guard};

#[test]
fn a_panic_becomes_an_error_and_the_handle_can_still_be_freed() {
    let registry = Registry::new("thing");
    let id = registry.insert(());
    assert_eq!(guard(|| registry.with(id, |()| panic!("it broke"))), CmmStatus::CmmInternalError);
    // SAFETY: the message lives until the next failure.
    assert_eq!(unsafe { CStr::from_ptr(cmm_error_message()) }, c"internal error: it broke");
    assert_eq!(guard(|| registry.with(id, |()| Ok(()))), CmmStatus::CmmInternalError);
    assert_eq!(guard(|| registry.remove(id)), CmmStatus::CmmOk);
}

#[test]
fn the_header_is_that_of_the_source() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let header = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs")).generate().unwrap();
    assert!(
        !header.write_to_file(folder.join("include/cmm.h")),
        "include/cmm.h was out of date, and has been written again"
    );
}

#[test]
fn the_csharp_declarations_are_those_of_the_source() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let (file, current) = (folder.join("include/Cmm.cs"), crate::csharp::declarations(&folder.join("src")).unwrap());
    if std::fs::read_to_string(&file).ok().as_ref() != Some(&current) {
        std::fs::write(file, current).unwrap();
        panic!("include/Cmm.cs was out of date, and has been written again");
    }
}

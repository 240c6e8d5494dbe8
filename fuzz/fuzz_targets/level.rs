//! Any bytes are refused, or bake to a verified map. The format comes from the content.
#![no_main]

use std::panic;
use std::sync::Once;

use cmm_build::BuildError;
use cmm_levels::{ReadOptions, parse_level_with};

/// The fuzzer aborts on any panic. Those of the formats' own crates are caught and reported by the
/// importer, so only ours count.
fn allow_caught_panics() {
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let is_ours = panic.location().is_some_and(|at| at.file().contains("cmm-"));
        if is_ours || !cmm_levels::internal::is_parsing() {
            abort(panic);
        }
    }));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    static HOOK: Once = Once::new();
    HOOK.call_once(allow_caught_panics);
    let mut options = ReadOptions::default();
    options.smooth = bytes.len().is_multiple_of(2).then_some(1.5);
    if let Ok(imported) = parse_level_with(bytes, &options) {
        let outcome = cmm_build::bake(&imported.level);
        assert!(!matches!(outcome, Err(BuildError::Unverified(_))), "{outcome:?}");
    }
});

//! Turns errors and panics into codes and messages.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use cmm_build::BuildError;
use cmm_crowd::CrowdError;
use cmm_game::GameError;
use cmm_levels::LevelError;
use cmm_map::MapError;
use cmm_query::QueryError;

/// How a call ended. A later release may add to these.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(clippy::enum_variant_names, reason = "C has no namespaces")]
pub enum CmmStatus {
    CmmOk = 0,
    CmmNullPointer = 1,
    /// A handle was freed or removed, or never made.
    CmmStaleHandle = 2,
    CmmBadArgument = 3,
    /// A file could not be read or written, or is malformed.
    CmmBadFile = 4,
    /// The geometry gives no map.
    CmmBadLevel = 5,
    /// A point is off the map, or too near a wall for the radius.
    CmmOutside = 6,
    CmmUnreachable = 7,
    /// Nothing was written but the count that is needed.
    CmmBufferTooSmall = 8,
    /// A fault of the library's own. The handles of the call can only be freed.
    CmmInternalError = 9,
}

pub struct Failure(pub CmmStatus, pub String);

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn argument(cause: impl ToString) -> Self {
        Self(CmmStatus::CmmBadArgument, cause.to_string())
    }
}

fn status_of(error: &QueryError) -> CmmStatus {
    match error {
        QueryError::Outside { .. } | QueryError::TooNearWall { .. } => CmmStatus::CmmOutside,
        QueryError::TooWide { .. } | QueryError::Unreachable | QueryError::Blocked => CmmStatus::CmmUnreachable,
        _ => CmmStatus::CmmBadArgument,
    }
}

macro_rules! failures_from {
    ($($kind:ty: $status:expr,)*) => {$(
        impl From<$kind> for Failure {
            fn from(error: $kind) -> Self {
                let status: fn(&$kind) -> CmmStatus = $status;
                Self(status(&error), error.to_string())
            }
        }
    )*};
}

failures_from! {
    MapError: |_| CmmStatus::CmmBadFile,
    LevelError: |_| CmmStatus::CmmBadFile,
    GameError: |error| if matches!(error, GameError::Damaged(_)) { CmmStatus::CmmBadFile } else { CmmStatus::CmmBadArgument },
    QueryError: status_of,
    BuildError: |error| if *error == BuildError::NoSuchShape { CmmStatus::CmmStaleHandle } else { CmmStatus::CmmBadLevel },
    CrowdError: |error| match error {
        CrowdError::Query(error) => status_of(error),
        CrowdError::NoSuchAgent(_) | CrowdError::NoSuchGroup(_) | CrowdError::NoSuchProfile => CmmStatus::CmmStaleHandle,
        CrowdError::DoesNotFit { .. } => CmmStatus::CmmOutside,
        CrowdError::BadSnapshot(_) => CmmStatus::CmmBadFile,
        _ => CmmStatus::CmmBadArgument,
    },
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// Every function's body runs in this.
pub fn guard(call: impl FnOnce() -> Outcome) -> CmmStatus {
    let outcome = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let words = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure(CmmStatus::CmmInternalError, format!("internal error: {}", words.unwrap_or("unknown"))))
    });
    let Err(Failure(status, words)) = outcome else { return CmmStatus::CmmOk };
    // The message is gone if the host calls while its thread ends.
    let _ = MESSAGE.try_with(|message| message.replace(CString::new(words.replace('\0', " ")).unwrap_or_default()));
    status
}

/// Why this thread's last call that failed did so. It is valid until the next that fails.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_error_message() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn cmm_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

//! Its exit status is 100 plus the number of mismatches. In WebAssembly nothing else can be seen of it, and a plain 0
//! would not show that it had run.

use std::process::ExitCode;

use cmm_crowd::Kernel;

fn main() -> ExitCode {
    let mismatches = [Kernel::Plain, Kernel::Vector].map(cmm_golden::mismatches);
    println!("mismatches of the plain kernel, and of the vector kernel: {mismatches:?}");
    ExitCode::from(100 + mismatches.iter().map(Vec::len).sum::<usize>() as u8)
}

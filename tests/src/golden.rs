//! The golden hashes, on this machine. `.ci/portable` runs them on others.

use cmm_crowd::Kernel;

#[test]
fn every_kernel_gives_the_golden_hashes() {
    for kernel in [Kernel::Plain, Kernel::Vector128, Kernel::Vector256, Kernel::Vector] {
        assert_eq!(cmm_golden::mismatches(kernel), [], "{kernel:?}");
    }
}

//! What the CPU's kernels share.

use pulp::{Arch, Simd};

#[inline(always)]
pub fn multiply_add<S: Simd>(simd: S, left: S::f32s, right: S::f32s, sum: S::f32s) -> S::f32s {
    if cfg!(target_family = "wasm") {
        // wasm has no fused multiply-add, and pulp would imitate one exactly.
        simd.add_f32s(simd.mul_f32s(left, right), sum)
    } else {
        simd.mul_add_e_f32s(left, right, sum)
    }
}

/// Only code that is inlined here is compiled for this machine's widest instructions. `work` is
/// consumed, since a closure that could be called again would be reached through a shim.
#[inline(always)]
pub fn with_simd(work: impl FnOnce()) {
    Arch::new().dispatch(work);
}

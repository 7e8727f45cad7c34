//! What the CPU's kernels share.

use pulp::Simd;

#[inline(always)]
pub fn multiply_add<S: Simd>(simd: S, left: S::f32s, right: S::f32s, sum: S::f32s) -> S::f32s {
    if cfg!(target_family = "wasm") {
        // wasm has no fused multiply-add, and pulp would imitate one exactly.
        simd.add_f32s(simd.mul_f32s(left, right), sum)
    } else {
        simd.mul_add_e_f32s(left, right, sum)
    }
}

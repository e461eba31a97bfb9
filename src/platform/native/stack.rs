//! The native call stack: its growth, and the registers that the collector scans with it.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;

/// Runs `work` on a new stack of `new_size` bytes if fewer than `min_remaining` are left.
#[inline(always)]
pub fn grow<R>(min_remaining: usize, new_size: usize, work: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(min_remaining, new_size, work)
}

/// The callee-saved registers, which may hold a caller's only handle to a cell. Any that this
/// function's caller has reused, it has already pushed on the stack.
#[inline(always)]
pub fn save_registers() -> MaybeUninit<[usize; 20]> {
    let mut registers = MaybeUninit::<[usize; 20]>::zeroed();
    // SAFETY: the instructions only store registers within `registers`.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!(
            "mov [rax], rbx", "mov [rax + 8], rbp", "mov [rax + 16], r12", "mov [rax + 24], r13",
            "mov [rax + 32], r14", "mov [rax + 40], r15", "mov [rax + 48], rsi", "mov [rax + 56], rdi",
            in("rax") registers.as_mut_ptr(),
        );
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!(
            "stp x19, x20, [x0]", "stp x21, x22, [x0, 16]", "stp x23, x24, [x0, 32]",
            "stp x25, x26, [x0, 48]", "stp x27, x28, [x0, 64]", "str x29, [x0, 80]",
            "stp d8, d9, [x0, 96]", "stp d10, d11, [x0, 112]", "stp d12, d13, [x0, 128]",
            "stp d14, d15, [x0, 144]",
            in("x0") registers.as_mut_ptr(),
        );
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        compile_error!("the collector can scan the registers of x86-64 and AArch64 only");
    }
    registers
}

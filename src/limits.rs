//! Limits on input that depend on how much memory the program can address.

/// The second limit holds where addresses have 32 bits, as in a browser. Two levels must then fit in 4 GiB, since
/// the open one stays until the new one is whole.
pub const fn by_address_space(with_64_bits: u64, with_32_bits: u64) -> u64 {
    if usize::BITS < 64 { with_32_bits } else { with_64_bits }
}

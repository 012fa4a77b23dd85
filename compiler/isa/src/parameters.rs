//! How many bytes of parameters a kernel may have.

/// No target takes more.
pub const MAX_PARAMETER_BYTES: u64 = 32_764;
/// Every target and version takes this many.
pub const PORTABLE_PARAMETER_BYTES: u64 = 4352;

/// The word that stands for so many bytes of parameters in [`needs`](crate::needs), if some targets lack room for them.
pub fn parameter_feature(bytes: u64) -> Option<&'static str> {
    (bytes > PORTABLE_PARAMETER_BYTES).then_some("large_parameters")
}

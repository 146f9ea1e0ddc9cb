//! The parts of `#[derive(DeviceType)]` that differ between structs and enums.

use proc_macro2::TokenStream;

pub struct Definition {
    /// The helper items that the other parts refer to.
    pub items: TokenStream,
    /// The items of `SymbolType` other than `device_type`.
    pub handles: TokenStream,
    /// The body of `SymbolType::device_type`, which can use `__ORIGIN` and `__names`.
    pub device_type: TokenStream,
    /// The items of `DeviceType`.
    pub layout: TokenStream,
    /// Statements that fail to compile if the device would lay the type out differently.
    pub assertions: TokenStream,
}

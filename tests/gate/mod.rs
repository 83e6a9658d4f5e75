//! The verdict of `accord gate`.

mod scope;
mod specs;

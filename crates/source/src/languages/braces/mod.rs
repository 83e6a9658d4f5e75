//! What the languages with braces and classes share: Java, Kotlin, C#, PHP and C++.

mod annotations;
mod declarations;
mod finder;
mod report;
mod stub;
mod wrong_code;

pub(super) use annotations::Annotation;
pub(super) use declarations::{
    Body, Class, Dialect, Head, Method, Outline, by_semicolons, end_of_directive,
};
pub(super) use finder::tests_of_classes;
pub(super) use report::ClassNaming;
pub(super) use stub::class_frame;
pub(super) use wrong_code::{Exit, Values, WRONG_CODE, emptied, return_type};

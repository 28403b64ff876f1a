//! Comparing pictures, and testing worlds against reference pictures.

mod comparison;
mod markup;
mod suite;

pub use comparison::{Comparison, Difference};
pub(crate) use suite::SuiteEvent;
pub use suite::{Outcome, Suite, Summary, TestResult, assert_references};

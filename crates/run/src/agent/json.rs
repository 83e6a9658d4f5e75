//! Reading the JSON of agents, in which any field may be missing or of another type.

use serde_json::Value;

/// The string, or an empty one.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The array's items, or none.
pub(super) fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The sum of the counts at these JSON pointers; unknown if there is none.
pub(super) fn sum(value: &Value, pointers: &[&str]) -> Option<u64> {
    pointers.iter().filter_map(|at| value.pointer(at)?.as_u64()).reduce(u64::saturating_add)
}

/// A cost in dollars. `None` if it is negative, or so large that sums would overflow.
pub(super) fn dollars(value: &Value) -> Option<f64> {
    value.as_f64().filter(|cost| (0.0..1e12).contains(cost))
}

//! What is judged, and what is in scope.
